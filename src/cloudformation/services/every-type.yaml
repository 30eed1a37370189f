rules:
  - id: cfn-tag-key
    match: {kind: AWS::*}
    each: Properties.Tags
    validate:
      - {path: "[*].Key", unique: true, message: "the tag `{value}` is set twice"}
      - path: ["[*].Key", keys()]
        not: {matches: "^aws:"}
        message: "a tag's key cannot start with `aws:`, as `{value}` does"

  - id: cfn-snapshot-policy
    match: {kind: [AWS::*, Custom::*]}
    exclude:
      kind:
        - AWS::DocDB::DBCluster
        - AWS::EC2::Volume
        - AWS::ElastiCache::CacheCluster
        - AWS::ElastiCache::ReplicationGroup
        - AWS::Neptune::DBCluster
        - AWS::RDS::DBCluster
        - AWS::RDS::DBInstance
        - AWS::Redshift::Cluster
    validate:
      - path: DeletionPolicy
        notEquals: Snapshot
        message: "`{kind}` has no snapshots"
        help: use `Retain` to keep the resource
