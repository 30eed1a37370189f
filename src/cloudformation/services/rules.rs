//! The ids and docs of the services' rules.

use crate::cloudformation::rules::example;
use crate::finding::rules;

rules! {
    /// Each `TargetOriginId` of a CloudFront distribution is the `Id` of one of its origins or origin groups.
    CLOUDFRONT_ORIGIN = Error("cfn-cloudfront-origin", 1, example!(
        "AWS::CloudFront::Distribution",
        "DistributionConfig:",
        "  Enabled: true",
        "  Origins: [{Id: assets, DomainName: assets.example.com, S3OriginConfig: {}}]",
        "  DefaultCacheBehavior: {TargetOriginId: web, ViewerProtocolPolicy: allow-all, CachePolicyId: policy}"
    ));

    /// An alarm's `Period` is 10, 20, 30 or a multiple of 60 seconds, and at least 60 in an `AWS/` namespace.
    ALARM_PERIOD = Error("cfn-alarm-period", 1, example!(
        "AWS::CloudWatch::Alarm", "Namespace: AWS/SQS", "MetricName: NumberOfMessagesSent", "Period: 30", "Statistic: Sum",
        "Threshold: 1", "EvaluationPeriods: 1", "ComparisonOperator: GreaterThanThreshold"
    ));

    /// A Lambda function whose code is written in `ZipFile` has a Node.js or Python runtime.
    INLINE_CODE_RUNTIME = Error("cfn-inline-code-runtime", 1, example!(
        "AWS::Lambda::Function", "Role: arn:aws:iam::123456789012:role/jobs", "Handler: index.run", "Runtime: java21",
        "Code: {ZipFile: 'class Jobs {}'}"
    ));

    /// A state machine's `StartAt`, `Next` and `Default` name states of the same `States`, in a `Definition` or a
    /// `DefinitionString`.
    STATE_NAME = Error("cfn-state-name", 1, example!(
        "AWS::StepFunctions::StateMachine", "RoleArn: arn:aws:iam::123456789012:role/jobs",
        "Definition: {StartAt: Begin, States: {Done: {Type: Succeed}}}"
    ));

    /// Each key of a DynamoDB table or index is a `HASH` or a `RANGE` key, and is among the `AttributeDefinitions`.
    TABLE_KEY = Error("cfn-table-key", 1, example!(
        "AWS::DynamoDB::Table", "BillingMode: PAY_PER_REQUEST", "KeySchema: [{AttributeName: id, KeyType: HASH}]",
        "AttributeDefinitions: [{AttributeName: Id, AttributeType: S}]"
    ));

    /// A resource has each tag's key once, and none that starts with `aws:`.
    TAG_KEY = Error("cfn-tag-key", 2, example!("AWS::S3::Bucket", "Tags: [{Key: team, Value: red}, {Key: team, Value: blue}]"));

    /// Only volumes, databases and caches take the `DeletionPolicy` `Snapshot`.
    SNAPSHOT_POLICY = Error("cfn-snapshot-policy", 2, "Resources:\n  Store: {Type: AWS::S3::Bucket, DeletionPolicy: Snapshot}\n");

    /// An instance type has its service's prefix, a family and one of the sizes. Any family passes, since AWS adds them
    /// often.
    INSTANCE_TYPE = Error("cfn-instance-type", 2, example!("AWS::EC2::Instance", "ImageId: ami-01234567", "InstanceType: t3.mircro"));

    /// A security group's rule names a protocol, and for TCP or UDP a range of ports.
    SECURITY_GROUP_PORTS = Error("cfn-security-group-ports", 2, example!(
        "AWS::EC2::SecurityGroup", "GroupDescription: web", "SecurityGroupIngress: [{IpProtocol: tcp, CidrIp: 10.0.0.0/8}]"
    ));

    /// A volume with provisioned IOPS says how many, and an instance store is named `ephemeral0` and so on.
    BLOCK_DEVICE = Error("cfn-block-device", 2, example!("AWS::EC2::Volume", "AvailabilityZone: eu-west-1a", "Size: 10", "VolumeType: io2"));

    /// An instance has an image, one primary address, and security groups of its subnet's VPC. A prefix list has at most
    /// `MaxEntries`, a security group's description has no quotes or other unusual characters, and a VPN gateway has the type `ipsec.1`.
    EC2 = Error("cfn-ec2", 2, example!("AWS::EC2::Instance", "InstanceType: t3.micro"));

    /// The desired size of a group lies between its least and its greatest, and its health checks fit together.
    AUTO_SCALING = Error("cfn-auto-scaling", 2, example!(
        "AWS::AutoScaling::AutoScalingGroup", "MinSize: 3", "MaxSize: 2", "LaunchConfigurationName: web"
    ));

    /// A Fargate task has one of the combinations of `Cpu` and `Memory` that Fargate offers.
    FARGATE_SIZE = Error("cfn-fargate-size", 2, example!(
        "AWS::ECS::TaskDefinition", "RequiresCompatibilities: [FARGATE]", "NetworkMode: awsvpc", "Cpu: 256", "Memory: 4096"
    ));

    /// An ECS task has an essential container, and the network mode, ports and logging that its launch type takes. A
    /// service fits its task definition.
    ECS = Error("cfn-ecs", 2, example!("AWS::ECS::TaskDefinition", "RequiresCompatibilities: [FARGATE]", "Cpu: 256", "Memory: 512"));

    /// A listener has a protocol of its load balancer, and a certificate if that protocol is encrypted.
    LISTENER = Error("cfn-listener", 2, example!(
        "AWS::ElasticLoadBalancingV2::Listener", "LoadBalancerArn: !ImportValue balancer", "Port: 443", "Protocol: HTTPS",
        "DefaultActions: [{Type: fixed-response, FixedResponseConfig: {StatusCode: '200'}}]"
    ));

    /// An application load balancer has two subnets, and a target group has the settings of its type and protocol.
    LOAD_BALANCER = Error("cfn-load-balancer", 2, example!("AWS::ElasticLoadBalancingV2::TargetGroup", "TargetType: lambda", "Port: 80"));

    /// Lambda had stopped creating functions with this runtime when the bundled schemas were made.
    RETIRED_RUNTIME = Error("cfn-retired-runtime", 2, example!(
        "AWS::Lambda::Function", "Role: arn:aws:iam::123456789012:role/jobs", "Handler: index.run", "Runtime: python2.7",
        "Code: {ZipFile: pass}"
    ));

    /// A function has the properties of its package type and runtime. Its variables take at most 4 KiB, and none is one
    /// that Lambda sets.
    LAMBDA = Error("cfn-lambda", 2, example!(
        "AWS::Lambda::Function", "Role: arn:aws:iam::123456789012:role/jobs", "Handler: index.run", "Runtime: python3.13",
        "Code: {ZipFile: pass}", "Environment: {Variables: {AWS_REGION: eu-west-1}}"
    ));

    /// A function reads a stream from a `StartingPosition`. It reads a queue in batches that the queue allows, and within
    /// the queue's `VisibilityTimeout`.
    EVENT_SOURCE = Error("cfn-event-source", 2, example!(
        "AWS::Lambda::EventSourceMapping", "FunctionName: worker", "EventSourceArn: arn:aws:kinesis:eu-west-1:123456789012:stream/clicks"
    ));

    /// A DynamoDB table defines only its keys, and has `ProvisionedThroughput` exactly if it is not paid per request.
    DYNAMODB = Error("cfn-dynamodb", 2, example!(
        "AWS::DynamoDB::Table", "KeySchema: [{AttributeName: id, KeyType: HASH}]",
        "AttributeDefinitions: [{AttributeName: id, AttributeType: S}]"
    ));

    /// An RDS instance or cluster has an engine that exists, and only the settings of that engine and its mode.
    RDS = Error("cfn-rds", 2, example!("AWS::RDS::DBCluster", "Engine: aurora-mysql", "AllocatedStorage: 100"));

    /// A cache has the failover and the number of nodes that its engine and cluster mode need.
    ELASTICACHE = Error("cfn-elasticache", 2, example!(
        "AWS::ElastiCache::ReplicationGroup", "ReplicationGroupDescription: cache", "NumNodeGroups: 2", "AutomaticFailoverEnabled: false"
    ));

    /// The name, the settings and the dead-letter queue of a queue or topic agree on whether it is FIFO.
    QUEUE = Error("cfn-queue", 2, example!("AWS::SQS::Queue", "FifoQueue: true", "QueueName: jobs"));

    /// An EventBridge schedule is a `rate(…)` or a `cron(…)` of six fields, and a rule's targets have different ids.
    SCHEDULE = Error("cfn-schedule", 2, example!("AWS::Events::Rule", "ScheduleExpression: cron(0 3 * * *)"));

    /// A Route 53 record lies in its zone, and is an alias or has a `TTL` and values of its type.
    DNS_RECORD = Error("cfn-dns-record", 2, example!(
        "AWS::Route53::RecordSet", "HostedZoneName: example.com.", "Name: example.com", "Type: TXT", "TTL: 60", "ResourceRecords: [hello]"
    ));

    /// Each state of a state machine can be reached, has the fields of its `Type`, and either leads on or ends.
    STATE_MACHINE = Error("cfn-state-machine", 2, example!(
        "AWS::StepFunctions::StateMachine", "RoleArn: arn:aws:iam::123456789012:role/jobs",
        "Definition: {StartAt: Begin, States: {Begin: {Type: Pass}}}"
    ));

    /// A REST API has a name, and its methods, stages and authorizers belong to it and fit each other.
    API_GATEWAY = Error("cfn-api-gateway", 2, example!("AWS::ApiGateway::RestApi", "Description: shop"));

    /// A distribution's aliases are domain names, its origins have different ids, and its certificate is in `us-east-1`.
    CLOUDFRONT = Error("cfn-cloudfront", 2, example!(
        "AWS::CloudFront::Distribution",
        "DistributionConfig:",
        "  Enabled: true",
        "  Aliases: [WWW.example.com]",
        "  Origins: [{Id: web, DomainName: assets.example.com, S3OriginConfig: {}}]",
        "  DefaultCacheBehavior: {TargetOriginId: web, ViewerProtocolPolicy: allow-all, CachePolicyId: policy}"
    ));

    /// A bucket with an ACL turns ACLs on, and its archive tiers start after the days that S3 allows.
    BUCKET = Error("cfn-bucket", 2, example!("AWS::S3::Bucket", "AccessControl: LogDeliveryWrite"));

    /// The `StorageCapacity` of an FSx file system lies in the range of its type.
    FILE_SYSTEM = Error("cfn-file-system", 2, example!(
        "AWS::FSx::FileSystem", "FileSystemType: LUSTRE", "SubnetIds: [subnet-01234567]", "StorageCapacity: 100"
    ));

    /// A pipeline has its sources in its first stage, and each artifact is made once and before it is used. A build's
    /// place in S3 has a `Location`.
    PIPELINE = Error("cfn-pipeline", 2, example!(
        "AWS::CodeBuild::Project", "ServiceRole: builder", "Source: {Type: S3}", "Artifacts: {Type: NO_ARTIFACTS}",
        "Environment: {Type: LINUX_CONTAINER, ComputeType: BUILD_GENERAL1_SMALL, Image: builder}"
    ));

    /// A Systems Manager document has a `schemaVersion`, and each of its steps an `action` and a `name` of its own.
    SSM_DOCUMENT = Error("cfn-ssm-document", 2, example!("AWS::SSM::Document", "DocumentType: Command", "Content: {mainSteps: []}"));

    /// A GuardDuty detector has `Features` or the older `DataSources`, and not both.
    GUARDDUTY = Error("cfn-guardduty", 2, example!("AWS::GuardDuty::Detector", "Enable: true", "Features: []", "DataSources: {}"));

    /// A backup stays in cold storage for at least 90 days.
    BACKUP = Error("cfn-backup", 2, example!(
        "AWS::Backup::BackupPlan",
        "BackupPlan:",
        "  BackupPlanName: daily",
        "  BackupPlanRule: [{RuleName: daily, TargetBackupVault: main, Lifecycle: {MoveToColdStorageAfterDays: 7, DeleteAfterDays: 30}}]"
    ));

    /// A certificate's `ValidationDomain` is its domain, or one above it.
    CERTIFICATE = Error("cfn-certificate", 2, example!(
        "AWS::CertificateManager::Certificate", "DomainName: example.com",
        "DomainValidationOptions: [{DomainName: example.com, ValidationDomain: example.org}]"
    ));
}
