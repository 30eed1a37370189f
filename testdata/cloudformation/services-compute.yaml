Resources:
  Case0: {Type: AWS::S3::Bucket, Properties: {Tags: [{Key: a, Value: b}, {Key: 'aws:a', Value: b}]}}  # cfn-tag-key
  Case1: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-00000001, InstanceType: z99-flex.96xlarge}}
  Case2: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-00000001, InstanceType: t3micro}}  # cfn-instance-type
  Case4: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-00000001, BlockDeviceMappings: [{DeviceName: a, VirtualName: b}]}}  # cfn-block-device
  Case5: {Type: AWS::EC2::NetworkInterface, Properties: {SubnetId: subnet-00000001, PrivateIpAddress: a, PrivateIpAddresses: [{Primary: true, PrivateIpAddress: b}]}}  # cfn-ec2
  Case6: {Type: AWS::EC2::Volume, Properties: {AvailabilityZone: a, Size: 5, VolumeType: io1, Iops: 70000}}  # cfn-block-device
  Case7: {Type: AWS::EC2::PrefixList, Properties: {PrefixListName: a, AddressFamily: IPv4, MaxEntries: 1, Entries: [{Cidr: 10.0.0.0/8}, {Cidr: 11.0.0.0/8}]}}  # cfn-ec2
  Case8: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, SecurityGroupIngress: [{CidrIp: 10.0.0.0/8, IpProtocol: tcp, FromPort: 80, ToPort: '81'}]}}
  Case9: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, SecurityGroupIngress: [{CidrIp: 10.0.0.0/8, IpProtocol: icmp, FromPort: 8, ToPort: -1}]}}
  Case10: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, SecurityGroupIngress: [{CidrIp: 10.0.0.0/8, IpProtocol: tcp, FromPort: 81, ToPort: 80}]}}  # cfn-security-group-ports
  Case11: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, SecurityGroupIngress: [{CidrIp: 10.0.0.0/8, IpProtocol: icmp, FromPort: -1, ToPort: 0}]}}  # cfn-security-group-ports
  Case12: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, SecurityGroupIngress: [{CidrIp: 10.0.0.0/8, IpProtocol: http}]}}  # cfn-security-group-ports
  One: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.1.0.0/16}}
  Two: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.2.0.0/16}}
  Part: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref One, CidrBlock: 10.1.0.0/24}}
  Near: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, VpcId: !Ref One}}
  Far: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a, VpcId: !Ref Two}}
  Case18: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-00000001, SubnetId: !Ref Part, SecurityGroupIds: [!Ref Near, !GetAtt Far.GroupId]}}  # cfn-ec2
  Case19: {Type: AWS::EC2::LaunchTemplate, Properties: {LaunchTemplateData: {NetworkInterfaces: [{SubnetId: !Ref Part, Groups: [!Ref Far]}]}}}  # cfn-ec2
  Case20: {Type: AWS::AutoScaling::AutoScalingGroup, Properties: {LaunchConfigurationName: a, MinSize: 1, MaxSize: 10, DesiredCapacity: 9}}
  Case21: {Type: AWS::AutoScaling::AutoScalingGroup, Properties: {LaunchConfigurationName: a, MinSize: 1, MaxSize: 2, DesiredCapacity: 3}}  # cfn-auto-scaling
  Case22: {Type: AWS::AutoScaling::AutoScalingGroup, Properties: {LaunchConfigurationName: a, MinSize: 1, MaxSize: 2, HealthCheckType: 'EC2,ELB'}}  # cfn-auto-scaling
  Task: {Type: AWS::ECS::TaskDefinition, Properties: {RequiresCompatibilities: [FARGATE], NetworkMode: awsvpc, Cpu: 1024, Memory: 3072, ContainerDefinitions: [{Name: web, Image: a}, {Name: b, Image: a, Essential: false}]}}
  Case24: {Type: AWS::ECS::TaskDefinition, Properties: {RequiresCompatibilities: [FARGATE], NetworkMode: awsvpc, Cpu: .5 vCPU, Memory: 2GB}}
  Case25: {Type: AWS::ECS::TaskDefinition, Properties: {RequiresCompatibilities: [FARGATE], NetworkMode: awsvpc, Cpu: 1 vCPU, Memory: 1GB}}  # cfn-fargate-size
  Case26: {Type: AWS::ECS::TaskDefinition, Properties: {RequiresCompatibilities: [FARGATE], NetworkMode: awsvpc, Cpu: 8192, Memory: 17408}}  # cfn-fargate-size
  Case27: {Type: AWS::ECS::TaskDefinition, Properties: {RequiresCompatibilities: [FARGATE], NetworkMode: awsvpc, Cpu: 300, Memory: 512}}  # cfn-fargate-size
  Bridged: {Type: AWS::ECS::TaskDefinition, Properties: {ContainerDefinitions: [{Name: a, Image: a, Essential: false}]}}  # cfn-ecs
  Case29: {Type: AWS::ECS::TaskDefinition, Properties: {ContainerDefinitions: [{Name: a, Image: a, LogConfiguration: {LogDriver: awslogs}}]}}  # cfn-ecs
  Case30: {Type: AWS::ECS::TaskDefinition, Properties: {NetworkMode: awsvpc, ContainerDefinitions: [{Name: a, Image: a, PortMappings: [{ContainerPort: 80, HostPort: 81}]}]}}  # cfn-ecs
  Case31: {Type: AWS::ECS::Service, Properties: {TaskDefinition: !Ref Task, LaunchType: FARGATE, NetworkConfiguration: {}, LoadBalancers: [{ContainerName: web}]}}
  Case32: {Type: AWS::ECS::Service, Properties: {TaskDefinition: !Ref Task}}  # cfn-ecs
  Case33: {Type: AWS::ECS::Service, Properties: {TaskDefinition: !Ref Bridged, LaunchType: FARGATE}}  # cfn-ecs
  Case34: {Type: AWS::ECS::Service, Properties: {TaskDefinition: !Ref Bridged, LoadBalancers: [{ContainerName: web}]}}  # cfn-ecs
  Front: {Type: AWS::ElasticLoadBalancingV2::LoadBalancer, Properties: {Subnets: [subnet-00000001]}}  # cfn-load-balancer
  Network: {Type: AWS::ElasticLoadBalancingV2::LoadBalancer, Properties: {Type: network, Subnets: [subnet-00000001]}}
  Case37: {Type: AWS::ElasticLoadBalancingV2::Listener, Properties: {DefaultActions: [{Type: forward, TargetGroupArn: !ImportValue a}], LoadBalancerArn: !Ref Network, Port: 1, Protocol: TCP}}
  Case38: {Type: AWS::ElasticLoadBalancingV2::Listener, Properties: {DefaultActions: [{Type: forward, TargetGroupArn: !ImportValue a}], LoadBalancerArn: !Ref Network, Port: 2, Protocol: HTTP}}  # cfn-listener
  Case39: {Type: AWS::ElasticLoadBalancingV2::Listener, Properties: {DefaultActions: [{Type: forward, TargetGroupArn: !ImportValue a}], LoadBalancerArn: !Ref Front, Port: 3, Protocol: TCP}}  # cfn-listener
  Case41: {Type: AWS::ElasticLoadBalancing::LoadBalancer, Properties: {Listeners: [{Protocol: SSL, InstancePort: 1, LoadBalancerPort: 1}]}}  # cfn-listener
  Case42: {Type: AWS::ElasticLoadBalancingV2::TargetGroup, Properties: {Port: 80, Protocol: HTTP}}  # cfn-load-balancer
  Case43: {Type: AWS::ElasticLoadBalancingV2::TargetGroup, Properties: {Port: 80, Protocol: GENEVE, VpcId: vpc-00000001}}  # cfn-load-balancer
  Case44: {Type: AWS::Batch::ComputeEnvironment, Properties: {Type: MANAGED}}
  Case45: {Type: AWS::Batch::ComputeEnvironment, Properties: {Type: UNMANAGED}}  # missing-field
  Short: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-123456}}  # cfn-identifier
  Default: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: "the shop's"}}  # cfn-ec2
  ByName: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-00000001, SecurityGroups: [!Ref Default]}}
  ById: {Type: AWS::EC2::SecurityGroupEgress, Properties: {GroupId: !Ref Default, IpProtocol: -1, CidrIp: 10.0.0.0/8}}  # cfn-identifier
  Zone: {Type: AWS::EC2::Volume, Properties: {Size: 1, AvailabilityZone: !Select [0, !GetAZs eu-west-1a]}}  # cfn-function-argument
