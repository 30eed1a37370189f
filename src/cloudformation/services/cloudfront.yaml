rules:
  - id: cfn-cloudfront-origin
    match: {kind: AWS::CloudFront::Distribution}
    each: Properties.DistributionConfig
    project:
      origins: ["Origins[*].Id", "OriginGroups.Items[*].Id"]
    validate:
      - path: [DefaultCacheBehavior.TargetOriginId, "CacheBehaviors[*].TargetOriginId"]
        in: {ref: origins}
        message: "no origin or origin group has the id `{value}`"
        help: use an `Id` of `Origins` or `OriginGroups`

  - id: cfn-cloudfront
    match: {kind: AWS::CloudFront::Distribution}
    each: Properties.DistributionConfig
    validate:
      - path: Aliases[*]
        matches: '^(\*\.)?([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z0-9][a-z0-9-]*[a-z0-9]$'
        message: "an alias is a domain name in lower case, with `*` only as its first label, unlike `{value}`"
      - {path: "Origins[*].Id", unique: true, message: "two origins have the id `{value}`"}
      - path: [DefaultCacheBehavior, "CacheBehaviors[*]"]
        anyOf: [{path: CachePolicyId, exists: true}, {path: ForwardedValues.Cookies.Forward, in: [all, none, whitelist]}]
        message: "`Cookies.Forward` must be `all`, `none` or `whitelist`"
      - path: ViewerCertificate.AcmCertificateArn
        anyOf: [{matches: ":us-east-1:"}, {not: {matches: "^arn:aws:acm:"}}]
        message: CloudFront takes a certificate only from `us-east-1`
