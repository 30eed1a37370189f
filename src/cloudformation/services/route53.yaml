rules:
  - id: cfn-dns-record
    match: {kind: [AWS::Route53::RecordSet, AWS::Route53::RecordSetGroup]}
    each: [Properties, "Properties.RecordSets[*]"]
    validate:
      - anyOf: [{path: AliasTarget, exists: false}, {path: [TTL, "ResourceRecords[0]"], exists: false}]
        message: an alias has no `TTL` and no `ResourceRecords`
      - anyOf: [{path: ResourceRecords, exists: false}, {path: TTL, exists: true}, {path: AliasTarget, exists: true}]
        message: a record with `ResourceRecords` needs a `TTL`
      - anyOf: [{path: Type, notEquals: CNAME}, {path: "ResourceRecords[1]", exists: false}]
        message: a `CNAME` record has one value

  - id: cfn-dns-record
    match: {kind: [AWS::Route53::RecordSet, AWS::Route53::RecordSetGroup]}
    validate:
      - path: ["[Type=A].ResourceRecords[*]", "Properties.RecordSets[Type=A].ResourceRecords[*]"]
        matches: '^((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)$'
        message: "an `A` record holds an IPv4 address, not `{value}`"
      - path: ["[Type=AAAA].ResourceRecords[*]", "Properties.RecordSets[Type=AAAA].ResourceRecords[*]"]
        matches: '^([[:xdigit:]]{0,4}:){2,7}([[:xdigit:]]{0,4}|[\d.]+)$'
        message: "an `AAAA` record holds an IPv6 address, not `{value}`"
      - path: ["[Type=CNAME].ResourceRecords[*]", "Properties.RecordSets[Type=CNAME].ResourceRecords[*]"]
        matches: '^\S+$'
        message: "a `CNAME` record holds a domain name, not `{value}`"
      - path: ["[Type=MX].ResourceRecords[*]", "Properties.RecordSets[Type=MX].ResourceRecords[*]"]
        matches: '^\d{1,5}\s+\S+$'
        message: "an `MX` record holds a priority and a host, as in `10 mail.example.com`, not `{value}`"
      - path: ["[Type=SRV].ResourceRecords[*]", "Properties.RecordSets[Type=SRV].ResourceRecords[*]"]
        matches: '^(\d{1,5}\s+){3}\S+$'
        message: "an `SRV` record holds a priority, a weight, a port and a host, not `{value}`"
      - path: ["[Type=CAA].ResourceRecords[*]", "Properties.RecordSets[Type=CAA].ResourceRecords[*]"]
        matches: '^\d{1,3}\s+[[:alnum:]]+\s+".*"$'
        message: "a `CAA` record holds flags, a tag and a quoted value, not `{value}`"
      - path: ["[Type=TXT].ResourceRecords[*]", "Properties.RecordSets[Type=TXT].ResourceRecords[*]"]
        matches: '^("([^"\\]|\\\d{3}|\\.){0,255}"\s*)+$'
        message: a `TXT` record holds strings of at most 255 characters, each between double quotes

  - id: cfn-dns-record
    match: {kind: AWS::Route53::RecordSet}
    validate:
      - path: Properties.HostedZoneName
        matches: '\.$'
        message: "`HostedZoneName` ends with a dot, unlike `{value}`"

  - id: cfn-dns-record
    match: {kind: AWS::Route53::HealthCheck, where: [{path: Properties.HealthCheckConfig.Type, equals: CLOUDWATCH_METRIC}]}
    validate:
      - {path: Properties.HealthCheckConfig.AlarmIdentifier, exists: true, help: this type of check follows an alarm}
