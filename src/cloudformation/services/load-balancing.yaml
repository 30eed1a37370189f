rules:
  - id: cfn-listener
    match: {kind: AWS::ElasticLoadBalancingV2::Listener, where: [{path: Properties.Protocol, in: [HTTPS, TLS]}]}
    validate:
      - {path: Properties.Certificates, exists: true, help: a listener for HTTPS or TLS needs a certificate}

  - id: cfn-listener
    match:
      kind: AWS::ElasticLoadBalancingV2::Listener
      where:
        - {path: Properties.LoadBalancerArn.target().Type, equals: AWS::ElasticLoadBalancingV2::LoadBalancer}
        - {path: Properties.LoadBalancerArn.target().Properties.Type, notIn: [network, gateway]}
    validate:
      - path: Properties.Protocol
        in: [HTTP, HTTPS]
        message: "an application load balancer listens for `HTTP` or `HTTPS`, not `{value}`"

  - id: cfn-listener
    match: {kind: AWS::ElasticLoadBalancingV2::Listener, where: [{path: Properties.LoadBalancerArn.target().Properties.Type, equals: network}]}
    validate:
      - {path: Properties.Protocol, notIn: [HTTP, HTTPS], message: "a network load balancer cannot listen for `{value}`"}

  - id: cfn-listener
    match: {kind: AWS::ElasticLoadBalancingV2::ListenerRule}
    validate:
      - path: Properties.Actions[*].TargetGroupArn.target().Properties.Protocol
        notEquals: GENEVE
        message: a listener's rule cannot forward to a target group for `GENEVE`

  - id: cfn-listener
    match: {kind: AWS::ElasticLoadBalancing::LoadBalancer}
    validate:
      - path: ["Properties.Listeners[Protocol=HTTPS].SSLCertificateId", "Properties.Listeners[Protocol=SSL].SSLCertificateId"]
        exists: true
        help: a listener for HTTPS or SSL needs a certificate

  - id: cfn-load-balancer
    match: {kind: AWS::ElasticLoadBalancingV2::LoadBalancer, where: [{path: Properties.Type, notIn: [network, gateway]}]}
    validate:
      - path: [Properties.Subnets, Properties.SubnetMappings]
        anyOf: [{path: "[1]", exists: true}, {path: "[0]", exists: false}]
        message: an application load balancer needs subnets in two Availability Zones

  - id: cfn-load-balancer
    match: {kind: AWS::ElasticLoadBalancingV2::TargetGroup, where: [{path: Properties.TargetType, equals: lambda}]}
    validate:
      - path: Properties.keys()
        notIn: [Port, Protocol, VpcId, HealthCheckPort, HealthCheckProtocol]
        message: "a target group of functions takes no `{value}`"

  - id: cfn-load-balancer
    match: {kind: AWS::ElasticLoadBalancingV2::TargetGroup, where: [{path: Properties.TargetType, notEquals: lambda}]}
    validate:
      - path: [Properties.Port, Properties.Protocol, Properties.VpcId]
        exists: true
        help: only a target group of functions can do without

  - id: cfn-load-balancer
    match: {kind: AWS::ElasticLoadBalancingV2::TargetGroup}
    each: Properties
    validate:
      - anyOf: [{path: Protocol, notEquals: GENEVE}, {path: Port, equals: 6081}]
        message: "`GENEVE` uses the port 6081"
      - anyOf: [{path: Protocol, in: [HTTP, HTTPS]}, {path: ProtocolVersion, exists: false}]
        message: "`ProtocolVersion` is only for `HTTP` and `HTTPS`"
      - anyOf: [{path: HealthCheckProtocol, notEquals: TCP}, {path: [Matcher.HttpCode, Matcher.GrpcCode], exists: false}]
        message: a health check over TCP takes no `Matcher`
