Resources:
  Case0: {Type: AWS::DynamoDB::Table, Properties: {KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}], BillingMode: PAY_PER_REQUEST}}
  Case1: {Type: AWS::DynamoDB::Table, Properties: {KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}, {AttributeName: more, AttributeType: N}], BillingMode: PAY_PER_REQUEST}}  # cfn-dynamodb
  Case2: {Type: AWS::DynamoDB::Table, Properties: {KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}], BillingMode: PAY_PER_REQUEST, ProvisionedThroughput: {ReadCapacityUnits: 5, WriteCapacityUnits: 0}}}  # cfn-dynamodb
  Aurora: {Type: AWS::RDS::DBCluster, Properties: {Engine: aurora-mysql}}
  Case4: {Type: AWS::RDS::DBInstance, Properties: {Engine: aurora-mysql, DBClusterIdentifier: !Ref Aurora, DBInstanceClass: db.serverless}}
  Case5: {Type: AWS::RDS::DBInstance, Properties: {Engine: aurora-postgresql, DBClusterIdentifier: !Ref Aurora}}  # cfn-rds
  Case6: {Type: AWS::RDS::DBInstance, Properties: {Engine: aurora-mysql, MasterUserPassword: !ImportValue a}}  # cfn-rds
  Case7: {Type: AWS::RDS::DBInstance, Properties: {Engine: postgresql}}  # cfn-rds
  Case8: {Type: AWS::RDS::DBInstance, Properties: {Engine: postgres, DBInstanceClass: t3.micro}}  # cfn-instance-type
  Case9: {Type: AWS::RDS::DBInstance, Properties: {Engine: postgres, MonitoringInterval: 60}}  # cfn-rds
  Case10: {Type: AWS::RDS::DBInstance, Properties: {Engine: postgres, KmsKeyId: !ImportValue a}}  # cfn-rds
  Case11: {Type: AWS::RDS::DBCluster, Properties: {Engine: postgres, AllocatedStorage: 100}}  # cfn-rds
  Case12: {Type: AWS::RDS::DBCluster, Properties: {Engine: aurora-mysql, ScalingConfiguration: {}}}  # cfn-rds
  Case13: {Type: AWS::ElastiCache::CacheCluster, Properties: {Engine: redis, CacheNodeType: cache.t4g.micro, NumCacheNodes: 2, VpcSecurityGroupIds: [sg-00000001]}}  # cfn-elasticache
  Case14: {Type: AWS::ElastiCache::ReplicationGroup, Properties: {ReplicationGroupDescription: a, CacheNodeType: t4g.micro}}  # cfn-instance-type
  Case15: {Type: AWS::OpenSearchService::Domain, Properties: {ClusterConfig: {InstanceType: t3.small}}}  # cfn-instance-type
  Case16: {Type: AWS::S3::Bucket, Properties: {AccessControl: LogDeliveryWrite, OwnershipControls: {Rules: [{ObjectOwnership: ObjectWriter}]}}}
  Case17: {Type: AWS::S3::Bucket, Properties: {IntelligentTieringConfigurations: [{Id: a, Status: Enabled, Tierings: [{AccessTier: ARCHIVE_ACCESS, Days: 30}]}]}}  # cfn-bucket
  Case18: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.com., Name: a.example.com, TTL: 60, Type: A, ResourceRecords: [10.0.0.1, !ImportValue a]}}
  Case19: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.com., Name: a.example.com, TTL: 60, Type: TXT, ResourceRecords: ['"a" "b"']}}
  Case20: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.com., Name: a.example.com, TTL: 60, Type: A, ResourceRecords: [10.0.0.256]}}  # cfn-dns-record
  Case21: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.com., Name: a.example.com, TTL: 60, Type: AAAA, ResourceRecords: [10.0.0.1]}}  # cfn-dns-record
  Case22: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.com., Name: a.example.com, TTL: 60, Type: MX, ResourceRecords: [mail.example.com]}}  # cfn-dns-record
  Case23: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.com., Name: a.example.com, TTL: 60, Type: CNAME, ResourceRecords: [a.com, b.com]}}  # cfn-dns-record
  Case24: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: example.org., Name: a.example.com, Type: A, AliasTarget: {DNSName: a, HostedZoneId: Z1}}}  # cfn-dns-record
  Case25: {Type: AWS::Route53::RecordSetGroup, Properties: {HostedZoneId: Z1, RecordSets: [{Name: a, Type: A, TTL: 60, AliasTarget: {DNSName: a, HostedZoneId: Z1}}]}}  # cfn-dns-record
