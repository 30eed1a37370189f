rules:
  - id: cfn-bucket
    match:
      kind: AWS::S3::Bucket
      where: [{path: Properties.AccessControl, in: [AuthenticatedRead, AwsExecRead, LogDeliveryWrite, PublicRead, PublicReadWrite]}]
    validate:
      - some: Properties.OwnershipControls.Rules[*].ObjectOwnership
        in: [ObjectWriter, BucketOwnerPreferred]
        message: a new bucket has its ACLs off, so this `AccessControl` needs `OwnershipControls`
        help: set the `ObjectOwnership` `ObjectWriter`, or grant access with a bucket policy

  - id: cfn-bucket
    match: {kind: AWS::S3::Bucket}
    each: Properties.IntelligentTieringConfigurations[*]
    validate:
      - {path: "Tierings[AccessTier=ARCHIVE_ACCESS].Days", ge: 90, le: 730}
      - {path: "Tierings[AccessTier=DEEP_ARCHIVE_ACCESS].Days", ge: 180, le: 730}

  - id: cfn-file-system
    match: {kind: AWS::FSx::FileSystem}
    validate:
      - {path: "[FileSystemType=WINDOWS].StorageCapacity", ge: 32, le: 65536}
      - {path: "[FileSystemType=OPENZFS].StorageCapacity", ge: 64, le: 524288}
      - {path: "[FileSystemType=LUSTRE].StorageCapacity", ge: 1200}
      - {path: "[FileSystemType=ONTAP].StorageCapacity", ge: 1024}
