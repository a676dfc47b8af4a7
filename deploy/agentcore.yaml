AWSTemplateFormatVersion: "2010-09-09"
Description: The logs of one AgentCore gateway, and the roles with which Erawatch reads and changes it. Each part is off until asked for.

Parameters:
  GatewayId:
    Type: String
    AllowedPattern: "[0-9a-z-]+-[0-9a-z]{10}"
  CloudTrail:
    Type: String
    Description: A trail of the gateway's data events, into a new bucket. They give clients, callers and error codes.
    AllowedValues: ["true", "false"]
    Default: "false"
  Waf:
    Type: String
    Description: WAF logs, which give the version header. A gateway with a web ACL fails closed by default.
    AllowedValues: ["true", "false"]
    Default: "false"
  WebAclArn:
    Type: String
    Description: The gateway's web ACL, if it has one that does not log yet. Otherwise one that allows everything is attached.
    Default: ""
  ApplicationLogs:
    Type: String
    Description: They hold tool arguments and results unredacted.
    AllowedValues: ["true", "false"]
    Default: "false"
  Spans:
    Type: String
    Description: They need CloudWatch Transaction Search to be on for the account.
    AllowedValues: ["true", "false"]
    Default: "false"
  RetentionDays:
    Type: Number
    Default: 60
  ErawatchPrincipalArn:
    Type: String
    Description: The role or user that the Erawatch server runs as. Given this, a role for reading is created.
    Default: ""
  GatewayRoleArn:
    Type: String
    Description: The gateway's own role. Given this too, a role for UpdateGateway is created.
    Default: ""
  OtherLogGroup:
    Type: String
    Description: A log group of your own that may be read too, such as a trail's. It may end in *.
    Default: ""
  OtherBucket:
    Type: String
    Description: A bucket of your own that may be read too.
    Default: ""

Conditions:
  WithTrail: !Equals [!Ref CloudTrail, "true"]
  WithWaf: !Equals [!Ref Waf, "true"]
  WithNewAcl: !And [!Condition WithWaf, !Equals [!Ref WebAclArn, ""]]
  WithApplicationLogs: !Equals [!Ref ApplicationLogs, "true"]
  WithSpans: !Equals [!Ref Spans, "true"]
  WithReadRole: !Not [!Equals [!Ref ErawatchPrincipalArn, ""]]
  WithWriteRole: !And [!Condition WithReadRole, !Not [!Equals [!Ref GatewayRoleArn, ""]]]
  WithOtherLogGroup: !Not [!Equals [!Ref OtherLogGroup, ""]]
  WithOtherBucket: !Not [!Equals [!Ref OtherBucket, ""]]

Resources:
  TrailBucket:
    Type: AWS::S3::Bucket
    Condition: WithTrail
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      # The role for reading finds it by this name, also from another stack.
      BucketName: !Sub
        - erawatch-trail-${AWS::AccountId}-${Suffix}
        - Suffix: !Select [4, !Split ["-", !Select [2, !Split ["/", !Ref AWS::StackId]]]]
      PublicAccessBlockConfiguration:
        { BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true }
      LifecycleConfiguration:
        Rules: [{ Status: Enabled, ExpirationInDays: !Ref RetentionDays }]

  TrailBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: WithTrail
    Properties:
      Bucket: !Ref TrailBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: cloudtrail.amazonaws.com }
            Action: ["s3:GetBucketAcl", "s3:PutObject"]
            Resource:
              - !GetAtt TrailBucket.Arn
              - !Sub ${TrailBucket.Arn}/AWSLogs/${AWS::AccountId}/*
            Condition:
              StringEquals:
                aws:SourceArn: !Sub arn:${AWS::Partition}:cloudtrail:${AWS::Region}:${AWS::AccountId}:trail/erawatch-${GatewayId}

  Trail:
    Type: AWS::CloudTrail::Trail
    Condition: WithTrail
    DependsOn: TrailBucketPolicy
    Properties:
      TrailName: !Sub erawatch-${GatewayId}
      S3BucketName: !Ref TrailBucket
      IsLogging: true
      AdvancedEventSelectors:
        - Name: Calls to the gateway
          FieldSelectors:
            - { Field: eventCategory, Equals: [Data] }
            - { Field: resources.type, Equals: ["AWS::BedrockAgentCore::Gateway"] }
            - { Field: resources.ARN, EndsWith: [!Sub ":gateway/${GatewayId}"] }
        - Name: Changes, which name who called UpdateGateway
          FieldSelectors:
            - { Field: eventCategory, Equals: [Management] }
            - { Field: readOnly, Equals: ["false"] }

  WebAcl:
    Type: AWS::WAFv2::WebACL
    Condition: WithNewAcl
    Properties:
      Scope: REGIONAL
      DefaultAction: { Allow: {} }
      VisibilityConfig: { CloudWatchMetricsEnabled: false, SampledRequestsEnabled: false, MetricName: erawatch }

  WebAclAssociation:
    Type: AWS::WAFv2::WebACLAssociation
    Condition: WithNewAcl
    Properties:
      WebACLArn: !GetAtt WebAcl.Arn
      ResourceArn: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:${AWS::AccountId}:gateway/${GatewayId}

  WafLogGroup:
    Type: AWS::Logs::LogGroup
    Condition: WithWaf
    Properties:
      LogGroupName: !Sub aws-waf-logs-${GatewayId}
      RetentionInDays: !Ref RetentionDays

  WafLogging:
    Type: AWS::WAFv2::LoggingConfiguration
    Condition: WithWaf
    Properties:
      ResourceArn: !If [WithNewAcl, !GetAtt WebAcl.Arn, !Ref WebAclArn]
      LogDestinationConfigs:
        - !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${WafLogGroup}
      RedactedFields:
        - SingleHeader: { Name: authorization }
        - SingleHeader: { Name: cookie }
        - SingleHeader: { Name: x-amz-security-token }

  ApplicationLogGroup:
    Type: AWS::Logs::LogGroup
    Condition: WithApplicationLogs
    Properties:
      LogGroupName: !Sub /aws/vendedlogs/bedrock-agentcore/gateway/APPLICATION_LOGS/${GatewayId}
      RetentionInDays: !Ref RetentionDays

  ApplicationLogSource:
    Type: AWS::Logs::DeliverySource
    Condition: WithApplicationLogs
    Properties:
      Name: !Sub ${GatewayId}-logs
      LogType: APPLICATION_LOGS
      ResourceArn: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:${AWS::AccountId}:gateway/${GatewayId}

  ApplicationLogDestination:
    Type: AWS::Logs::DeliveryDestination
    Condition: WithApplicationLogs
    Properties:
      Name: !Sub ${GatewayId}-logs
      OutputFormat: json
      DestinationResourceArn: !GetAtt ApplicationLogGroup.Arn

  ApplicationLogDelivery:
    Type: AWS::Logs::Delivery
    Condition: WithApplicationLogs
    Properties:
      DeliverySourceName: !Ref ApplicationLogSource
      DeliveryDestinationArn: !GetAtt ApplicationLogDestination.Arn

  SpanSource:
    Type: AWS::Logs::DeliverySource
    Condition: WithSpans
    Properties:
      Name: !Sub ${GatewayId}-spans
      LogType: TRACES
      ResourceArn: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:${AWS::AccountId}:gateway/${GatewayId}

  SpanDestination:
    Type: AWS::Logs::DeliveryDestination
    Condition: WithSpans
    Properties:
      Name: !Sub ${GatewayId}-spans
      DeliveryDestinationType: XRAY

  SpanDelivery:
    Type: AWS::Logs::Delivery
    Condition: WithSpans
    Properties:
      DeliverySourceName: !Ref SpanSource
      DeliveryDestinationArn: !GetAtt SpanDestination.Arn

  ReadRole:
    Type: AWS::IAM::Role
    Condition: WithReadRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { AWS: !Ref ErawatchPrincipalArn }, Action: "sts:AssumeRole" }
      Policies:
        - PolicyName: read
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: bedrock-agentcore:GetGateway
                Resource: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:${AWS::AccountId}:gateway/${GatewayId}
              - Sid: FindGatewaysAndTheirLogs
                Effect: Allow
                Action:
                  - bedrock-agentcore:ListGateways
                  - logs:DescribeDeliverySources
                  - logs:DescribeDeliveries
                  - logs:GetDeliveryDestination
                  - cloudtrail:DescribeTrails
                  - cloudtrail:GetEventSelectors
                  - cloudtrail:GetTrailStatus
                  - wafv2:GetLoggingConfiguration
                Resource: "*"
              - Effect: Allow
                Action: logs:FilterLogEvents
                Resource:
                  - !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/vendedlogs/bedrock-agentcore/gateway/APPLICATION_LOGS/${GatewayId}:*
                  - !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:aws-waf-logs-${GatewayId}:*
                  - !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/erawatch/interceptor/${GatewayId}:*
                  - !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:aws/spans:*
                  - !If
                    - WithOtherLogGroup
                    - !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${OtherLogGroup}:*
                    - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["s3:ListBucket", "s3:GetObject"]
                Resource: !Sub arn:${AWS::Partition}:s3:::erawatch-trail-${AWS::AccountId}-*
                Condition:
                  StringEquals: { "s3:ResourceAccount": !Ref AWS::AccountId }
              - !If
                - WithOtherBucket
                - Effect: Allow
                  Action: ["s3:ListBucket", "s3:GetObject"]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${OtherBucket}
                    - !Sub arn:${AWS::Partition}:s3:::${OtherBucket}/*
                - !Ref AWS::NoValue

  # Apart from the other, since UpdateGateway cannot be limited to the version list.
  WriteRole:
    Type: AWS::IAM::Role
    Condition: WithWriteRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { AWS: !Ref ErawatchPrincipalArn }, Action: "sts:AssumeRole" }
      Policies:
        - PolicyName: write
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: bedrock-agentcore:UpdateGateway
                Resource: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:${AWS::AccountId}:gateway/${GatewayId}
              - Effect: Allow
                Action: iam:PassRole
                Resource: !Ref GatewayRoleArn

Outputs:
  ReadRoleArn:
    Condition: WithReadRole
    Value: !GetAtt ReadRole.Arn
  WriteRoleArn:
    Condition: WithWriteRole
    Value: !GetAtt WriteRole.Arn
  TrailPrefix:
    Condition: WithTrail
    Value: !Sub s3://${TrailBucket}/AWSLogs/${AWS::AccountId}/CloudTrail/${AWS::Region}/
