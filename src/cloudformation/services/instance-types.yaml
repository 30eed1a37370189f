# AWS adds families all the time, and sizes hardly ever. So only the prefix and the size are checked.
rules:
  - id: cfn-instance-type
    match: {kind: [AWS::EC2::*, AWS::AutoScaling::*, AWS::EKS::Nodegroup, AWS::EMR::*, AWS::GameLift::Fleet]}
    validate:
      - path:
          - Properties.InstanceType
          - Properties.InstanceTypes
          - Properties.EC2InstanceType
          - Properties.LaunchTemplateData.InstanceType
          - Properties.MixedInstancesPolicy.LaunchTemplate.Overrides[*].InstanceType
          - Properties.Instances.*.InstanceType
        matches: '^[a-z][a-z0-9-]*\.(nano|micro|small|medium|large|\d*xlarge|metal(-\w+)?)$|^$'
        message: "no instance type is named `{value}`"
        help: write a family and a size, as in `t3.micro`, `m7g.2xlarge` or `c6i.metal`

  - id: cfn-instance-type
    match: {kind: [AWS::RDS::*, AWS::DocDB::DBInstance, AWS::Neptune::DBInstance]}
    validate:
      - path: [Properties.DBInstanceClass, Properties.DBClusterInstanceClass]
        matches: '^db\.(serverless|[a-z][a-z0-9-]*\.(micro|small|medium|large|\d*xlarge|metal(-\w+)?)(\.\w+)*)$'
        message: "no instance class is named `{value}`"
        help: write `db.`, a family and a size, as in `db.t4g.micro`

  - id: cfn-instance-type
    match: {kind: [AWS::ElastiCache::*, AWS::DAX::Cluster, AWS::MemoryDB::Cluster, AWS::AmazonMQ::Broker]}
    validate:
      - path: [Properties.CacheNodeType, Properties.NodeType, Properties.HostInstanceType]
        matches: '(?i)^(cache|dax|db|mq)\.[a-z][a-z0-9-]*\.(nano|micro|small|medium|large|\d*xlarge)$'
        message: "no node type is named `{value}`"
        help: write the service's prefix, a family and a size, as in `cache.t4g.micro`

  - id: cfn-instance-type
    match: {kind: [AWS::OpenSearchService::Domain, AWS::Elasticsearch::Domain]}
    each: [Properties.ClusterConfig, Properties.ElasticsearchClusterConfig]
    validate:
      - path: [InstanceType, DedicatedMasterType]
        matches: '^[a-z][a-z0-9-]*\.(micro|small|medium|large|\d*xlarge)\.(elastic)?search$'
        message: "no instance type of a search domain is named `{value}`"
        help: write a family, a size and `.search`, as in `t3.small.search`

  - id: cfn-instance-type
    match: {kind: AWS::SageMaker::*}
    validate:
      - path: Properties.**.InstanceType
        matches: '^(system|ml\.[a-z][a-z0-9-]*\.(micro|small|medium|large|\d*xlarge))$'
        message: "no instance type of SageMaker is named `{value}`"
        help: write `ml.`, a family and a size, as in `ml.m5.large`

  - id: cfn-instance-type
    match: {kind: AWS::Redshift::Cluster}
    validate:
      - path: Properties.NodeType
        matches: '^[a-z][a-z0-9]*\.(large|xlplus|\d*xlarge)$'
        message: "no node type of Redshift is named `{value}`"
        help: write a family and a size, as in `ra3.xlplus`
