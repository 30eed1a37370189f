rules:
  - id: cfn-security-group-ports
    match: {kind: [AWS::EC2::SecurityGroup, AWS::EC2::SecurityGroupIngress, AWS::EC2::SecurityGroupEgress]}
    each: [Properties, "Properties.SecurityGroupIngress[*]", "Properties.SecurityGroupEgress[*]"]
    project:
      first: FromPort
    validate:
      - anyOf: [{path: IpProtocol, notIn: [tcp, udp, icmp, TCP, UDP, 1, 6, 17]}, {path: [FromPort, ToPort], exists: true}]
        message: a rule for TCP, UDP or ICMP needs `FromPort` and `ToPort`
      - anyOf: [&neither-tcp-nor-udp {path: IpProtocol, notIn: [tcp, udp, TCP, UDP, 6, 17]}, {path: [FromPort, ToPort], ge: -1, le: 65535}]
        message: a port is a number from 0 to 65535
      - anyOf: [*neither-tcp-nor-udp, {path: ToPort, ge: {ref: first}}]
        message: "`ToPort` cannot be below `FromPort`"
      - anyOf: [{path: IpProtocol, notIn: [icmp, icmpv6, 1, 58]}, {path: FromPort, notEquals: -1}, {path: ToPort, equals: -1}]
        message: a rule for all ICMP types is for all codes too, so `ToPort` must be -1
      - path: IpProtocol
        matches: '(?i)^(tcp|udp|icmp|icmpv6|all|-1|\d{1,3})$'
        message: "`IpProtocol` must be `tcp`, `udp`, `icmp`, `icmpv6`, a protocol's number or -1, not `{value}`"

  - id: cfn-ec2
    match: {kind: AWS::EC2::SecurityGroup*}
    validate:
      - path: [Properties.GroupDescription, Properties.**.Description]
        matches: '^[\w. :/()#,@\[\]+=&;{}!$*-]*\n?$'
        message: "a security group's description has only letters, digits, spaces and `._-:/()#,@[]+=&;{}!$*`"

  - id: cfn-subnet-range
    match: {kind: [AWS::EC2::VPC, AWS::EC2::Subnet, AWS::EC2::VPCCidrBlock]}
    validate:
      - path: Properties.CidrBlock
        matches: '/(1[6-9]|2[0-8])$|^$'
        message: "the prefix of a VPC or subnet has 16 to 28 bits, unlike that of `{value}`"

  - id: cfn-block-device
    match: {kind: [AWS::EC2::Instance, AWS::AutoScaling::LaunchConfiguration, AWS::EC2::Volume]}
    each: [Properties, "Properties.BlockDeviceMappings[*].Ebs"]
    validate:
      - anyOf: [{path: VolumeType, notIn: [io1, io2]}, {path: Iops, exists: true, ge: 100}]
        message: a volume of the type `io1` or `io2` needs `Iops` of at least 100
      - anyOf: [{path: VolumeType, notEquals: io1}, {path: Iops, le: 64000}]
        message: a volume of the type `io1` takes at most 64,000 `Iops`

  - id: cfn-block-device
    match: {kind: [AWS::EC2::Instance, AWS::EC2::LaunchTemplate, AWS::AutoScaling::LaunchConfiguration]}
    each: ["Properties.BlockDeviceMappings[*]", "Properties.LaunchTemplateData.BlockDeviceMappings[*]"]
    validate:
      - anyOf: [{path: Ebs, exists: true}, {path: VirtualName, matches: '^ephemeral\d+$'}]
        message: "`VirtualName` must be `ephemeral0`, `ephemeral1` and so on"

  - id: cfn-ec2
    match: {kind: AWS::EC2::Instance, where: [{path: Properties.LaunchTemplate, exists: false}]}
    validate:
      - {path: Properties.ImageId, exists: true, help: only an instance with a `LaunchTemplate` can do without}

  - id: cfn-ec2
    match:
      kind: [AWS::EC2::Instance, AWS::EC2::NetworkInterface]
      where: [{some: Properties.keys(), equals: PrivateIpAddress}]
    validate:
      - path: ["Properties.PrivateIpAddresses[*].Primary", "Properties.NetworkInterfaces[*].PrivateIpAddresses[*].Primary"]
        equals: false
        message: "`PrivateIpAddress` is the primary address, so no other can be"

  - id: cfn-ec2
    match: {kind: AWS::EC2::Instance}
    project:
      vpc: Properties.SubnetId.target().Properties.VpcId.target().key()
    validate:
      - path: Properties.SecurityGroupIds[*].target().Properties.VpcId.target().key()
        equals: {ref: vpc}
        message: "this security group is in `{value}`, and the subnet is in another VPC"

  - id: cfn-ec2
    match: {kind: AWS::EC2::LaunchTemplate}
    each: Properties.LaunchTemplateData
    project:
      vpc: NetworkInterfaces[0].SubnetId.target().Properties.VpcId.target().key()
    validate:
      - path:
          - SecurityGroupIds[*].target().Properties.VpcId.target().key()
          - NetworkInterfaces[0].Groups[*].target().Properties.VpcId.target().key()
        equals: {ref: vpc}
        message: "this security group is in `{value}`, and the subnet is in another VPC"

  - id: cfn-ec2
    match: {kind: AWS::EC2::VPNGateway}
    validate:
      - {path: Properties.Type, equals: ipsec.1}

  - id: cfn-auto-scaling
    match: {kind: [AWS::AutoScaling::AutoScalingGroup, AWS::EKS::Nodegroup]}
    each: [Properties, Properties.ScalingConfig]
    project:
      least: MinSize
      most: MaxSize
    validate:
      - {path: MaxSize, ge: {ref: least}, message: "`MaxSize` cannot be below `MinSize`"}
      - path: [DesiredCapacity, DesiredSize]
        ge: {ref: least}
        le: {ref: most}
        message: "the desired size, {value}, must be from `MinSize` to `MaxSize`"

  - id: cfn-auto-scaling
    match: {kind: AWS::AutoScaling::AutoScalingGroup}
    validate:
      - path: Properties.HealthCheckType
        not: {matches: 'EC2\s*,|,\s*EC2'}
        message: the health check `EC2` always runs, and cannot be listed with others

  - id: cfn-auto-scaling
    match: {kind: AWS::ApplicationAutoScaling::ScalableTarget}
    project:
      least: Properties.MinCapacity
    validate:
      - {path: Properties.MaxCapacity, ge: {ref: least}, message: "`MaxCapacity` cannot be below `MinCapacity`"}
