AWSTemplateFormatVersion: "2010-09-09"
Description: An interceptor that logs an AgentCore gateway's version headers and client names for Erawatch.

Parameters:
  GatewayId:
    Type: String
    AllowedPattern: "[0-9a-z-]+-[0-9a-z]{10}"
  GatewayRoleArn:
    Type: String
    Description: The gateway's own role, which is allowed to invoke the function.
    AllowedPattern: "arn:aws[a-z-]*:iam::[0-9]{12}:role/.+"
  RetentionDays:
    Type: Number
    Default: 60

Resources:
  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /erawatch/interceptor/${GatewayId}
      RetentionInDays: !Ref RetentionDays

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: "sts:AssumeRole" }
      Policies:
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt LogGroup.Arn

  Function:
    Type: AWS::Lambda::Function
    Metadata:
      # `aws cloudformation package` uploads the folder.
      cfn-lint: { config: { ignore_checks: [W3002] } }
    Properties:
      # Erawatch knows its interceptor by the start of this name. A gateway's id may be too long for one.
      FunctionName: !Sub
        - erawatch-interceptor-${Suffix}
        - Suffix: !Select [4, !Split ["-", !Select [2, !Split ["/", !Ref AWS::StackId]]]]
      Code: interceptor/
      Handler: index.handler
      Runtime: python3.13
      Architectures: [arm64]
      MemorySize: 512
      Timeout: 10
      Role: !GetAtt Role.Arn
      LoggingConfig: { LogGroup: !Ref LogGroup, LogFormat: Text }
      Environment:
        Variables: { GATEWAY_ID: !Ref GatewayId }

  Permission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Function
      Action: lambda:InvokeFunction
      Principal: !Ref GatewayRoleArn

Outputs:
  FunctionArn:
    Description: Add it to the gateway for REQUEST and RESPONSE, with passRequestHeaders.
    Value: !GetAtt Function.Arn
  LogGroup:
    Value: !Ref LogGroup
