AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Watchpost, webhooks and watches

# docs/deploy.md is the guide. tests/aws/test_template.py holds the numbers here to shared/domain/src/limits.rs.

Parameters:
  Architecture:
    Description: The functions' processor. Give `sam build` and `sam deploy` the same value.
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
  AlarmEmail:
    Description: An address to subscribe to the alarms' topic.
    Type: String
    Default: ""
    AllowedPattern: '^([^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+)?$'
    ConstraintDescription: must be one bare address, like ops@example.com
  SenderConcurrency:
    Description: The most senders at once for endpoints that answer promptly. The defaults fit a Lambda quota of 1,000.
    Type: Number
    Default: 200
    MinValue: 2
    MaxValue: 1000
  SlowSenderConcurrency:
    Description: The most senders at once for retries, and for endpoints that are slow, failing or rate-limited.
    Type: Number
    Default: 200
    MinValue: 2
    MaxValue: 1000
  WorkerConcurrency:
    Description: The most long jobs at once.
    Type: Number
    Default: 10
    MinValue: 2
    MaxValue: 1000
  DispatchersPerShard:
    Description: Batches taken at once from each shard of the table's stream.
    Type: Number
    Default: 2
    MinValue: 1
    MaxValue: 10
  AdminReservedConcurrency:
    Description: Concurrency set aside for the operator's API, which also caps it. 0 for none, as a new account needs.
    Type: Number
    Default: 0
    MinValue: 0
  PublishUrl:
    Description: Whether events can also be published at a function URL, which has no charge for a request.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  WarmWriteUnits:
    Description: Write units a second that the table takes at once, for a one-time charge. 0 for a new table's 4,000.
    Type: Number
    Default: 0
    AllowedValues: [0, 10000, 20000, 40000]
  CustomerRequestsPerSecond:
    Description: API Gateway's limit for all customers together.
    Type: Number
    Default: 100
    MinValue: 1
  OperatorRequestsPerSecond:
    Description: API Gateway's limit for /v1/admin.
    Type: Number
    Default: 1000
    MinValue: 1
  FairQueues:
    Description: Whether SQS serves quiet workspaces ahead of a noisy one.
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
  AllowReceivers:
    Description: Comma-separated address ranges that may be receivers although private, over HTTP too, on any port.
    Type: String
    Default: ""
    # A function's variables take 4 KB in all.
    MaxLength: 2048
    # Strict, because a range that the functions cannot read would deploy and then stop all five.
    AllowedPattern: "^( *(\
      ((25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])[.]){3}(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])/(3[0-2]|[12]?[0-9])|\
      (([0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|\
      ([0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4}){0,3})?::([0-9a-fA-F]{1,4}(:[0-9a-fA-F]{1,4}){0,2})?)\
      /(12[0-8]|(1[01]|[1-9])?[0-9])\
      ) *(,|$))*$"
    ConstraintDescription: must be ranges like 10.1.0.0/16 or 2001:db8::/48, separated by commas, in 2,048 characters
  StripeSecretArn:
    Description: The complete ARN of a secret that holds the Stripe webhook's signing secret.
    Type: String
    Default: ""
    # A policy that names a partial ARN grants nothing.
    AllowedPattern: "^(arn:[a-z-]+:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+-[A-Za-z0-9]{6})?$"
    ConstraintDescription: must be a secret's complete ARN, which ends in six random characters, and not its value
  DomainName:
    Description: A domain of your own for the API, like hooks.example.com.
    Type: String
    Default: ""
    AllowedPattern: "^(([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?[.])+[a-z][a-z0-9-]+)?$"
    ConstraintDescription: must be a host name in lower case, with no scheme, path or final dot
  CertificateArn:
    Description: An ACM certificate for DomainName, in the stack's region.
    Type: String
    Default: ""
    AllowedPattern: "^(arn:[a-z-]+:acm:[a-z0-9-]+:[0-9]{12}:certificate/[0-9a-f-]+)?$"
    ConstraintDescription: must be the ARN of an ACM certificate
  HostedZoneId:
    Description: The Route 53 zone in which to create DomainName. Without it, point a CNAME at the DomainTarget output.
    Type: String
    Default: ""
    AllowedPattern: "^[A-Z0-9]{0,32}$"
    ConstraintDescription: must be a zone's id, like Z0123456789ABCDEFGHIJ, and not its name or /hostedzone/ path
  TileUrl:
    Description: Map tiles for the dashboard, like https://tiles.example.com/{z}/{x}/{y}.png#Credit.
    Type: String
    Default: ""
    MaxLength: 512
    # Strict, because a URL that the api function cannot read would deploy and then stop it.
    AllowedPattern: "^(https://[A-Za-z0-9.-]+(:[0-9]+)?/(?=[^#]*[{]z[}])(?=[^#]*[{]x[}])(?=[^#]*[{]y[}]).*)?$"
    ConstraintDescription: must be an HTTPS URL with {z}, {x} and {y} after its host
  FixedOutboundAddress:
    Description: Whether every attempt comes from one IPv4 address, by a NAT gateway at about $37 a month.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365]
  CloudWatchDashboard:
    Description: Whether to make a CloudWatch dashboard, at $3 a month.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  RunawayInvocationsPerHour:
    Description: Alarm when the sender is invoked more often than this. 0 for no such alarm.
    Type: Number
    Default: 0
    MinValue: 0
  RestoredTableStreamArn:
    Description: Run on a restored table, named by its stream, in place of the stack's own. See docs/runbook.md.
    Type: String
    Default: ""
    AllowedPattern: "^(arn:[^:]+:dynamodb:.+:table/[^/]+/stream/.+)?$"
    ConstraintDescription: must be the ARN of a table's stream, which `python3 infra/ops prepare-table` prints

Rules:
  DomainNeedsCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn
  PublishUrlNeedsReservation:
    RuleCondition: !Equals [!Ref PublishUrl, "true"]
    Assertions:
      - Assert: !Not [!Equals [!Ref AdminReservedConcurrency, "0"]]
        AssertDescription: PublishUrl needs AdminReservedConcurrency, since nothing else limits a function URL

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasAdminReservation: !Not [!Equals [!Ref AdminReservedConcurrency, "0"]]
  HasPublishUrl: !Equals [!Ref PublishUrl, "true"]
  IsWarmed: !Not [!Equals [!Ref WarmWriteUnits, "0"]]
  HasDashboard: !Equals [!Ref CloudWatchDashboard, "true"]
  HasStripe: !Not [!Equals [!Ref StripeSecretArn, ""]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasDomainRecord: !And [!Condition HasDomain, !Not [!Equals [!Ref HostedZoneId, ""]]]
  HasVpc: !Equals [!Ref FixedOutboundAddress, "true"]
  HasRunawayAlarm: !Not [!Equals [!Ref RunawayInvocationsPerHour, "0"]]
  IsRestored: !Not [!Equals [!Ref RestoredTableStreamArn, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 256
    LoggingConfig:
      LogGroup: !Ref Logs
      LogFormat: JSON
      # Leaves out Lambda's start and report lines, unless the invocation failed.
      SystemLogLevel: WARN
    Environment:
      Variables:
        WATCHPOST_TABLE: !If [IsRestored, !Select [1, !Split [/, !Sub "${RestoredTableStreamArn}/"]], !Ref Table]
        WATCHPOST_SENDS_QUEUE: !Ref Sends
        WATCHPOST_SLOW_SENDS_QUEUE: !Ref SlowSends
        WATCHPOST_JOBS_QUEUE: !Ref Jobs
        WATCHPOST_FAIR_QUEUES: !Ref FairQueues
        WATCHPOST_ALLOW_RECEIVERS: !Ref AllowReceivers
        WATCHPOST_PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Gateway.ApiEndpoint]

Resources:
  # --- API Gateway. It comes first because `sam local start-api` reads only the kind of API that it meets first.

  Gateway:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  Stage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [AdminRoute, SvixSendingRoute, SvixNewApplicationRoute]
    Properties:
      ApiId: !Ref Gateway
      # A named stage would become part of every path.
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref CustomerRequestsPerSecond
        ThrottlingBurstLimit: !Ref CustomerRequestsPerSecond
      RouteSettings:
        ANY /v1/admin/{proxy+}:
          ThrottlingRateLimit: !Ref OperatorRequestsPerSecond
          ThrottlingBurstLimit: !Ref OperatorRequestsPerSecond
        POST /api/v1/app:
          ThrottlingRateLimit: !Ref OperatorRequestsPerSecond
          ThrottlingBurstLimit: !Ref OperatorRequestsPerSecond
        POST /api/v1/app/{app}/{proxy+}:
          ThrottlingRateLimit: !Ref OperatorRequestsPerSecond
          ThrottlingBurstLimit: !Ref OperatorRequestsPerSecond

  ApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: $default
      Target: !Sub integrations/${ApiIntegration}

  AdminRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /v1/admin/{proxy+}
      Target: !Sub integrations/${AdminIntegration}

  BillingRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /v1/billing/{proxy+}
      Target: !Sub integrations/${AdminIntegration}

  ConsoleRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /console
      Target: !Sub integrations/${AdminIntegration}

  ConsolePagesRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: ANY /console/{proxy+}
      Target: !Sub integrations/${AdminIntegration}

  # Sending a message through Svix's API is the operator's traffic. Older libraries post to `msg/`, and a route's key
  # cannot end with a slash. So this route takes all posts under an application, and the next three take the customers' back.
  SvixSendingRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: POST /api/v1/app/{app}/{proxy+}
      Target: !Sub integrations/${AdminIntegration}

  SvixNewEndpointRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: POST /api/v1/app/{app}/endpoint
      Target: !Sub integrations/${ApiIntegration}

  SvixEndpointRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: POST /api/v1/app/{app}/endpoint/{proxy+}
      Target: !Sub integrations/${ApiIntegration}

  SvixResendRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: POST /api/v1/app/{app}/msg/{msg}/{proxy+}
      Target: !Sub integrations/${ApiIntegration}

  # Senders often make sure of an application before each message.
  SvixNewApplicationRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Gateway
      RouteKey: POST /api/v1/app
      Target: !Sub integrations/${AdminIntegration}

  ApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Gateway
      IntegrationType: AWS_PROXY
      # The function's ARN is spelled out, since `sam local` cannot follow GetAtt to a function with a computed name.
      IntegrationUri: !Sub
        - arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${Function}/invocations
        - Function: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${Api}
      PayloadFormatVersion: "2.0"

  AdminIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Gateway
      IntegrationType: AWS_PROXY
      IntegrationUri: !Sub
        - arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${Function}/invocations
        - Function: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${Admin}
      PayloadFormatVersion: "2.0"

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Api
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Gateway}/*

  AdminPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Admin
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Gateway}/*

  Domain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    # The linter tries CertificateArn's empty default, which the rule DomainNeedsCertificate rules out.
    Metadata: { cfn-lint: { config: { ignore_checks: [W1030] } } }
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - { CertificateArn: !Ref CertificateArn, EndpointType: REGIONAL, SecurityPolicy: TLS_1_2 }

  DomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties:
      ApiId: !Ref Gateway
      DomainName: !Ref Domain
      Stage: !Ref Stage

  DomainRecord:
    Type: AWS::Route53::RecordSet
    Condition: HasDomainRecord
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      AliasTarget:
        DNSName: !GetAtt Domain.RegionalDomainName
        HostedZoneId: !GetAtt Domain.RegionalHostedZoneId

  # --- The function URL. The function answers only the routes that publish there, and asks for a key as always.

  PublishFunctionUrl:
    Type: AWS::Lambda::Url
    Condition: HasPublishUrl
    Properties: { TargetFunctionArn: !GetAtt Admin.Arn, AuthType: NONE }

  PublishUrlPermission:
    Type: AWS::Lambda::Permission
    Condition: HasPublishUrl
    Properties: { FunctionName: !Ref Admin, Action: lambda:InvokeFunctionUrl, Principal: "*", FunctionUrlAuthType: NONE }

  # A function URL needs both permissions. Without InvokedViaFunctionUrl, this one would let anyone send any event.
  PublishInvokePermission:
    Type: AWS::Lambda::Permission
    Condition: HasPublishUrl
    Properties: { FunctionName: !Ref Admin, Action: lambda:InvokeFunction, Principal: "*", InvokedViaFunctionUrl: true }

  # --- State

  # Not RetainExceptOnCreate: deletion protection would make a failed first deploy fail its rollback too. The empty
  # table that stays has a generated name, and so is in nobody's way.
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      WarmThroughput: !If [IsWarmed, { WriteUnitsPerSecond: !Ref WarmWriteUnits }, !Ref AWS::NoValue]
      DeletionProtectionEnabled: true
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }
      StreamSpecification: { StreamViewType: NEW_IMAGE }
      TimeToLiveSpecification: { AttributeName: ttl, Enabled: true }
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: lp, AttributeType: S }
        - { AttributeName: ls, AttributeType: S }
        - { AttributeName: tp, AttributeType: S }
        - { AttributeName: ts, AttributeType: S }
      KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: sk, KeyType: RANGE }]
      GlobalSecondaryIndexes:
        - IndexName: listed
          KeySchema: [{ AttributeName: lp, KeyType: HASH }, { AttributeName: ls, KeyType: RANGE }]
          Projection: { ProjectionType: KEYS_ONLY }
          WarmThroughput: !If [IsWarmed, { WriteUnitsPerSecond: !Ref WarmWriteUnits }, !Ref AWS::NoValue]
        - IndexName: timers
          KeySchema: [{ AttributeName: tp, KeyType: HASH }, { AttributeName: ts, KeyType: RANGE }]
          Projection: { ProjectionType: KEYS_ONLY }
          WarmThroughput: !If [IsWarmed, { WriteUnitsPerSecond: !Ref WarmWriteUnits }, !Ref AWS::NoValue]

  # Never edit these properties, or give them a parameter or condition: a change to GenerateSecretString makes a new
  # keyring, under which no stored signing secret opens. A test pins it, and OperatorKey for the same reason.
  Keyring:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: The keys that seal Watchpost's stored secrets
      GenerateSecretString:
        SecretStringTemplate: '{"current": "1"}'
        GenerateStringKey: "1"
        PasswordLength: 64
        ExcludePunctuation: true

  OperatorKey:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: Watchpost's first operator key, which may lack its wp_admin_ prefix
      GenerateSecretString:
        PasswordLength: 48
        # Without this, AWS insists on one punctuation character and refuses the list below.
        ExcludePunctuation: true
        # For the emulator of the local run, which ignores ExcludePunctuation.
        ExcludeCharacters: '!"#$%&''()*+,-./:;<=>?@[\]^_`{|}~'

  Sends:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 120
      MessageRetentionPeriod: 604800
      # A receive counts even when Lambda throttles the function, so the allowance is generous.
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10 }

  # An invocation lasts as long as its slowest receiver, so those that may take long have senders of their own.
  SlowSends:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 120
      MessageRetentionPeriod: 604800
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10 }

  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 120
      MessageRetentionPeriod: 604800
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10 }

  # A dead letter keeps its first enqueue time, so this queue must hold messages longer than its sources do.
  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  # Notes of the stream's batches that the dispatcher gave up on. The repair job does their work.
  StreamDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  # --- Functions

  Api:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: rust-cargolambda }
    Properties:
      FunctionName: !Sub ${AWS::StackName}-api
      CodeUri: functions/api
      Role: !GetAtt ApiRole.Arn
      Timeout: 28
      Environment:
        Variables:
          WATCHPOST_KEYRING_ID: !GetAtt Keyring.Id
          WATCHPOST_OPERATOR_KEY_ID: !GetAtt OperatorKey.Id
          WATCHPOST_TILE_URL: !Ref TileUrl

  Admin:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: rust-cargolambda }
    Properties:
      FunctionName: !Sub ${AWS::StackName}-admin
      CodeUri: functions/admin
      Role: !GetAtt AdminRole.Arn
      Timeout: 28
      ReservedConcurrentExecutions: !If [HasAdminReservation, !Ref AdminReservedConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          WATCHPOST_KEYRING_ID: !GetAtt Keyring.Id
          WATCHPOST_OPERATOR_KEY_ID: !GetAtt OperatorKey.Id
          WATCHPOST_STRIPE_SECRET_ID: !Ref StripeSecretArn

  Dispatcher:
    Type: AWS::Serverless::Function
    # In an upgrade, the function that reads a message changes before those that write it.
    DependsOn: [Sender, Worker]
    Metadata: { BuildMethod: rust-cargolambda }
    Properties:
      FunctionName: !Sub ${AWS::StackName}-dispatcher
      CodeUri: functions/dispatcher
      Role: !GetAtt DispatcherRole.Arn
      Timeout: 60
      Events:
        Stream:
          Type: DynamoDB
          Properties:
            Stream: !If [IsRestored, !Ref RestoredTableStreamArn, !GetAtt Table.StreamArn]
            # LATEST would miss what is written while the mapping is being created or updated.
            StartingPosition: TRIM_HORIZON
            BatchSize: 1000
            ParallelizationFactor: !Ref DispatchersPerShard
            FilterCriteria:
              Filters:
                - Pattern: '{"dynamodb": {"NewImage": {"sig": {"S": ["1"]}}}}'
            FunctionResponseTypes: [ReportBatchItemFailures]
            # A failing record stalls its shard, and the repair job finishes whatever is given up here.
            BisectBatchOnFunctionError: true
            MaximumRetryAttempts: 5
            MaximumRecordAgeInSeconds: 21600
            DestinationConfig:
              OnFailure: { Destination: !GetAtt StreamDeadLetters.Arn }

  Sender:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: rust-cargolambda }
    Properties:
      FunctionName: !Sub ${AWS::StackName}-sender
      CodeUri: functions/sender
      Role: !GetAtt SenderRole.Arn
      Timeout: 60
      # A long wait is a chain of messages to the function's own queue, which Lambda would cut after 16.
      # MAX_HOPS bounds it instead.
      RecursiveLoop: Allow
      VpcConfig: !If
        - HasVpc
        - { SubnetIds: [!Ref PrivateSubnet], SecurityGroupIds: [!Ref SenderSecurityGroup] }
        - !Ref AWS::NoValue
      Environment:
        Variables:
          WATCHPOST_KEYRING_ID: !GetAtt Keyring.Id
          WATCHPOST_METRICS_NAMESPACE: !Sub Watchpost/${AWS::StackName}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt Sends.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref SenderConcurrency }
        # A larger batch would need a batching window, which may hold a message for 20 s on a quiet queue. Batches
        # grow by the wake-ups that each message packs instead.
        SlowQueue:
          Type: SQS
          Properties:
            Queue: !GetAtt SlowSends.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref SlowSenderConcurrency }

  Worker:
    Type: AWS::Serverless::Function
    DependsOn: Sender
    Metadata: { BuildMethod: rust-cargolambda }
    Properties:
      FunctionName: !Sub ${AWS::StackName}-worker
      CodeUri: functions/worker
      Role: !GetAtt WorkerRole.Arn
      Timeout: 60
      MemorySize: 512
      RecursiveLoop: Allow
      # The next minute's repair is the retry.
      EventInvokeConfig: { MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 }
      Environment:
        Variables:
          WATCHPOST_KEYRING_ID: !GetAtt Keyring.Id
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt Jobs.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref WorkerConcurrency }
        Repair:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)

  # --- Roles. They are written out because those that SAM makes may read every queue and stream in the account.

  TableAndLogsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A transaction needs the actions of its parts, and none of its own.
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
            Resource: !If [IsRestored, !Select [0, !Split [/stream/, !Ref RestoredTableStreamArn]], !GetAtt Table.Arn]
          - Effect: Allow
            Action: dynamodb:Query
            Resource: !Sub
              - ${Arn}/index/*
              - Arn: !If [IsRestored, !Select [0, !Split [/stream/, !Ref RestoredTableStreamArn]], !GetAtt Table.Arn]
          - { Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt Logs.Arn }

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }]
      ManagedPolicyArns: [!Ref TableAndLogsPolicy]
      Policies:
        - PolicyName: api
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: [!GetAtt Keyring.Id, !GetAtt OperatorKey.Id]

  AdminRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }]
      ManagedPolicyArns: [!Ref TableAndLogsPolicy]
      Policies:
        - PolicyName: admin
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource:
                  - !GetAtt Keyring.Id
                  - !GetAtt OperatorKey.Id
                  - !If [HasStripe, !Ref StripeSecretArn, !Ref AWS::NoValue]
              # In case that secret is under a KMS key of the operator's own.
              - !If
                - HasStripe
                - Effect: Allow
                  Action: kms:Decrypt
                  Resource: "*"
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
                      kms:EncryptionContext:SecretARN: !Ref StripeSecretArn
                - !Ref AWS::NoValue

  DispatcherRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }]
      ManagedPolicyArns: [!Ref TableAndLogsPolicy]
      Policies:
        - PolicyName: dispatcher
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator]
                Resource: !If [IsRestored, !Ref RestoredTableStreamArn, !GetAtt Table.StreamArn]
              # IAM cannot narrow this action to one table.
              - { Effect: Allow, Action: dynamodb:ListStreams, Resource: "*" }
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt Sends.Arn, !GetAtt SlowSends.Arn, !GetAtt Jobs.Arn, !GetAtt StreamDeadLetters.Arn]

  SenderRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }]
      ManagedPolicyArns: [!Ref TableAndLogsPolicy]
      Policies:
        - PolicyName: sender
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: [!GetAtt Sends.Arn, !GetAtt SlowSends.Arn]
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt Sends.Arn, !GetAtt SlowSends.Arn, !GetAtt Jobs.Arn]
              - { Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt Keyring.Id }
              # Also without a VPC: Lambda deletes its interface with this role, up to 20 minutes after the sender has
              # left. AWS's managed policy would also let a last log line make the deleted log group again.
              - Effect: Allow
                Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DeleteNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Resource: "*"
              # Those are for Lambda itself. Only calls from a function's code carry this key.
              - Effect: Deny
                Action: ec2:*
                Resource: "*"
                Condition: { ArnLike: { lambda:SourceFunctionArn: !Sub "arn:${AWS::Partition}:lambda:*:*:function:*" } }

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }]
      ManagedPolicyArns: [!Ref TableAndLogsPolicy]
      Policies:
        - PolicyName: worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Jobs.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt Sends.Arn, !GetAtt SlowSends.Arn, !GetAtt Jobs.Arn]
              - { Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt Keyring.Id }

  # --- A fixed outbound address: the sender alone, in one zone, behind a NAT gateway

  Vpc:
    Type: AWS::EC2::VPC
    Condition: HasVpc
    Properties: { CidrBlock: 10.253.0.0/23 }

  PublicSubnet:
    Type: AWS::EC2::Subnet
    Condition: HasVpc
    Properties: { VpcId: !Ref Vpc, CidrBlock: 10.253.0.0/24, AvailabilityZone: !Select [0, !GetAZs ""] }

  PrivateSubnet:
    Type: AWS::EC2::Subnet
    Condition: HasVpc
    Properties: { VpcId: !Ref Vpc, CidrBlock: 10.253.1.0/24, AvailabilityZone: !Select [0, !GetAZs ""] }

  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Condition: HasVpc

  InternetAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Condition: HasVpc
    Properties: { VpcId: !Ref Vpc, InternetGatewayId: !Ref InternetGateway }

  OutboundAddress:
    Type: AWS::EC2::EIP
    Condition: HasVpc
    DependsOn: InternetAttachment
    Properties: { Domain: vpc }

  NatGateway:
    Type: AWS::EC2::NatGateway
    Condition: HasVpc
    Properties: { SubnetId: !Ref PublicSubnet, AllocationId: !GetAtt OutboundAddress.AllocationId }

  PublicRoutes:
    Type: AWS::EC2::RouteTable
    Condition: HasVpc
    Properties: { VpcId: !Ref Vpc }

  PrivateRoutes:
    Type: AWS::EC2::RouteTable
    Condition: HasVpc
    Properties: { VpcId: !Ref Vpc }

  PublicRoute:
    Type: AWS::EC2::Route
    Condition: HasVpc
    DependsOn: InternetAttachment
    Properties: { RouteTableId: !Ref PublicRoutes, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref InternetGateway }

  PrivateRoute:
    Type: AWS::EC2::Route
    Condition: HasVpc
    Properties: { RouteTableId: !Ref PrivateRoutes, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: !Ref NatGateway }

  PublicAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: HasVpc
    Properties: { SubnetId: !Ref PublicSubnet, RouteTableId: !Ref PublicRoutes }

  PrivateAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: HasVpc
    Properties: { SubnetId: !Ref PrivateSubnet, RouteTableId: !Ref PrivateRoutes }

  # Free, and keeps the table's traffic off the NAT gateway, which charges by the byte.
  TableEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: HasVpc
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.dynamodb
      RouteTableIds: [!Ref PrivateRoutes]

  SenderSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: HasVpc
    # The sender waits for this group, and so moves in only once there is a way out. In a deletion the group waits for
    # Lambda's interface to go, and the role, which Lambda needs for that, waits for the group.
    DependsOn: [PublicRoute, PrivateRoute, PublicAssociation, PrivateAssociation, TableEndpoint, SenderRole]
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: The Watchpost sender, outbound only

  # --- Logs, alarms and the dashboard

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /watchpost/${AWS::StackName}
      RetentionInDays: !Ref LogRetentionDays

  # Lambda's own Errors metric misses a 500 and a record that is handed back. This counts both, and by Lambda's
  # report lines the crashes and timeouts as well.
  ErrorsMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref Logs
      FilterPattern: >-
        { $.level = "ERROR" || $.record.status = "error" || $.record.status = "failure" || $.record.status = "timeout" }
      MetricTransformations:
        - { MetricNamespace: !Sub "Watchpost/${AWS::StackName}", MetricName: Errors, MetricValue: "1" }

  # A sender that never runs reports no lateness, but the repair job finds its work, REPAIR_GRACE overdue or more.
  OverdueMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref Logs
      FilterPattern: "{ $.woken > 0 }"
      MetricTransformations:
        - MetricNamespace: !Sub Watchpost/${AWS::StackName}
          MetricName: DeliveryLateness
          MetricValue: "120"
          Unit: Seconds

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: { TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail }

  ErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function crashed, timed out or logged an error. A receiver's failure is not counted.
      Namespace: !Sub Watchpost/${AWS::StackName}
      MetricName: Errors
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message for the sender or the worker failed ten times.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt DeadLetters.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  StreamDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The dispatcher gave up on a batch of the table's stream, and left it to the repair job.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt StreamDeadLetters.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  StreamAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The dispatcher is over a minute behind the table's stream.
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{ Name: FunctionName, Value: !Ref Dispatcher }]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 60000
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  LatenessAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Attempts start over a minute after they are due, or do not start.
      Namespace: !Sub Watchpost/${AWS::StackName}
      MetricName: DeliveryLateness
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 5
      DatapointsToAlarm: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 60
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  RunawayAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasRunawayAlarm
    Properties:
      AlarmDescription: The sender runs more often than its traffic should need.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{ Name: FunctionName, Value: !Ref Sender }]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: !Ref RunawayInvocationsPerHour
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Condition: HasDashboard
    Properties:
      # Dashboards' names are shared by all regions.
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "alarm", "width": 24, "height": 3, "properties": {"title": "Alarms", "alarms": [
            "${ErrorsAlarm.Arn}", "${DeadLettersAlarm.Arn}", "${StreamDeadLettersAlarm.Arn}", "${StreamAgeAlarm.Arn}",
            "${LatenessAlarm.Arn}"]}},
          {"type": "metric", "width": 8, "properties": {"title": "Delivery lateness (s)", "region": "${AWS::Region}",
            "stat": "Maximum", "period": 60, "metrics": [["Watchpost/${AWS::StackName}", "DeliveryLateness"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Stream age (ms)", "region": "${AWS::Region}",
            "stat": "Maximum", "period": 60, "metrics": [["AWS/Lambda", "IteratorAge", "FunctionName", "${Dispatcher}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Messages waiting", "region": "${AWS::Region}",
            "stat": "Maximum", "period": 60, "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${Sends.QueueName}"],
              ["...", "${SlowSends.QueueName}"], ["...", "${Jobs.QueueName}"],
              ["...", "${DeadLetters.QueueName}"], ["...", "${StreamDeadLetters.QueueName}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Requests", "region": "${AWS::Region}",
            "stat": "Sum", "period": 60, "metrics": [
              ["AWS/ApiGateway", "Count", "ApiId", "${Gateway}"], [".", "4xx", ".", "."], [".", "5xx", ".", "."]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Invocations", "region": "${AWS::Region}",
            "stat": "Sum", "period": 60, "metrics": [
              ["AWS/Lambda", "Invocations", "FunctionName", "${Api}"],
              ["...", "${Admin}"], ["...", "${Dispatcher}"], ["...", "${Sender}"], ["...", "${Worker}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Errors and throttles", "region": "${AWS::Region}",
            "stat": "Sum", "period": 60, "metrics": [
              ["Watchpost/${AWS::StackName}", "Errors"], ["AWS/Lambda", "Throttles", "FunctionName", "${Api}"],
              ["...", "${Admin}"], ["...", "${Dispatcher}"], ["...", "${Sender}"], ["...", "${Worker}"]]}}
        ]}

Outputs:
  Url:
    Description: The API's address
    Value: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Gateway.ApiEndpoint]
  PublishUrl:
    Description: Another address for POST /v1/admin/events and /v1/admin/events/batch
    Condition: HasPublishUrl
    Value: !GetAtt PublishFunctionUrl.FunctionUrl
  OperatorKeyArn:
    Description: The secret with the first operator key, which `python3 infra/ops show-operator-key` prints
    Value: !GetAtt OperatorKey.Id
  KeyringArn:
    Value: !GetAtt Keyring.Id
  TableName:
    Description: The table in use
    Value: !If [IsRestored, !Select [1, !Split [/, !Sub "${RestoredTableStreamArn}/"]], !Ref Table]
  DeadLettersUrl:
    Value: !Ref DeadLetters
  StreamDeadLettersUrl:
    Value: !Ref StreamDeadLetters
  SendsUrl:
    Value: !Ref Sends
  SlowSendsUrl:
    Value: !Ref SlowSends
  AlarmTopicArn:
    Value: !Ref Alarms
  DomainTarget:
    Description: Where DomainName must point
    Condition: HasDomain
    Value: !GetAtt Domain.RegionalDomainName
  OutboundAddress:
    Description: The address that receivers see
    Condition: HasVpc
    Value: !Ref OutboundAddress
