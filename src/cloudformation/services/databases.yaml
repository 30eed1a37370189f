rules:
  - id: cfn-rds
    match: {kind: [AWS::RDS::DBInstance, AWS::RDS::DBCluster]}
    each: Properties
    validate:
      - anyOf: [{path: MonitoringInterval, equals: 0}, {path: MonitoringRoleArn, exists: true}, {path: DBClusterIdentifier, exists: true}]
        message: a `MonitoringInterval` above 0 needs a `MonitoringRoleArn`
      - anyOf: [{path: MonitoringRoleArn, equals: ""}, {path: MonitoringInterval, notEquals: 0}]
        message: a `MonitoringRoleArn` needs a `MonitoringInterval` above 0
      - {path: BackupRetentionPeriod, le: 35}
      - path: Engine
        matches: '(?i)^(aurora-|custom-|db2-|mariadb|mysql|oracle-|postgres$|sqlserver-|neptune|docdb|$)'
        message: "RDS has no engine `{value}`"
        help: the engines include `postgres`, `mysql`, `mariadb`, `aurora-postgresql` and `aurora-mysql`

  - id: cfn-rds
    match: {kind: AWS::RDS::DBInstance, where: [{path: Properties.Engine, matches: ^aurora}]}
    validate:
      - path: Properties.keys()
        notIn: [BackupRetentionPeriod, MasterUserPassword]
        message: "Aurora takes `{value}` on the cluster, not on an instance"

  - id: cfn-rds
    match:
      kind: AWS::RDS::DBInstance
      where:
        - {some: Properties.keys(), equals: KmsKeyId}
        - {path: Properties.keys(), not: {matches: "^(Source|DBSnapshot|DBCluster)"}}
        - {path: Properties.Engine, not: {matches: ^custom-}}
    validate:
      - {path: Properties.StorageEncrypted, exists: true, equals: true, message: "`KmsKeyId` needs `StorageEncrypted: true`"}

  - id: cfn-rds
    match: {kind: AWS::RDS::DBInstance}
    project:
      engine: Properties.DBClusterIdentifier.target().Properties.Engine
    validate:
      - {path: Properties.Engine, equals: {ref: engine}, message: "the cluster has another engine than `{value}`"}
      - {path: Properties.ReplicaMode, in: [mounted, open-read-only, ""]}

  - id: cfn-rds
    match: {kind: AWS::RDS::DBCluster, where: [{path: Properties.Engine, in: [aurora-mysql, aurora-postgresql]}]}
    validate:
      - path: Properties.keys()
        notIn: [AllocatedStorage, DBClusterInstanceClass, Iops, PubliclyAccessible]
        message: "`{value}` is for Multi-AZ clusters, not for Aurora"
      - {path: Properties.StorageType, in: [aurora, aurora-iopt1]}

  - id: cfn-rds
    match:
      kind: AWS::RDS::DBCluster
      where: [{path: Properties.Engine, in: [mysql, postgres]}, {path: Properties.ReplicationSourceIdentifier, exists: false}]
    validate:
      - path: [Properties.DBClusterInstanceClass, Properties.AllocatedStorage]
        exists: true
        help: a cluster with this engine is a Multi-AZ cluster; Aurora's engines start with `aurora-`
      - path: Properties.keys()
        notIn: [BacktrackWindow, GlobalClusterIdentifier, ScalingConfiguration, ServerlessV2ScalingConfiguration]
        message: "`{value}` is for Aurora, not for a Multi-AZ cluster"

  - id: cfn-rds
    match: {kind: AWS::RDS::DBCluster}
    each: Properties
    validate:
      - anyOf: [{path: ScalingConfiguration, exists: false}, {path: EngineMode, exists: true, equals: serverless}]
        message: "`ScalingConfiguration` needs the `EngineMode` `serverless`"
      - anyOf: [{path: ServerlessV2ScalingConfiguration, exists: false}, {path: EngineMode, notEquals: serverless}]
        message: "`ServerlessV2ScalingConfiguration` needs the `EngineMode` `provisioned`"

  - id: cfn-elasticache
    match:
      kind: AWS::ElastiCache::ReplicationGroup
      where:
        - anyOf:
            - {path: Properties.NumNodeGroups, gt: 1}
            - {path: Properties.CacheParameterGroupName.target().Properties.Properties.cluster-enabled, equals: "yes"}
    validate:
      - {path: Properties.AutomaticFailoverEnabled, equals: true, message: cluster mode needs `AutomaticFailoverEnabled`}

  - id: cfn-elasticache
    match: {kind: AWS::ElastiCache::ReplicationGroup, where: [{path: Properties.AutomaticFailoverEnabled, equals: true}]}
    validate:
      - {path: Properties.NumCacheClusters, ge: 2, message: automatic failover needs at least 2 `NumCacheClusters`}

  - id: cfn-elasticache
    match: {kind: AWS::ElastiCache::ReplicationGroup, where: [{path: Properties.Engine, equals: valkey}]}
    validate:
      - {path: Properties.TransitEncryptionEnabled, exists: true, help: Valkey has no default for it}

  - id: cfn-elasticache
    match: {kind: AWS::ElastiCache::CacheCluster, where: [{path: Properties.Engine, equals: redis}]}
    validate:
      - {path: Properties.NumCacheNodes, equals: 1, help: more nodes of Redis make an `AWS::ElastiCache::ReplicationGroup`}
