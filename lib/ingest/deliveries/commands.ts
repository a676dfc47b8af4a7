import { list, object } from "../formats/values";
import { type PolledKind, usualLogGroup } from "../schemas";
import type { Subject } from "./found";

/** What turns a signal on, for the AWS CLI. Each adds resources of its own and replaces none. */
export function commandsFor(kind: PolledKind, subject: Subject): string {
  const { id, region, configuration } = subject;
  const stack = (parameters: string): string =>
    `aws cloudformation deploy --region ${region} --template-file deploy/agentcore.yaml \\
  --stack-name erawatch-${id}-${kind} --capabilities CAPABILITY_IAM \\
  --parameter-overrides GatewayId=${id} ${parameters}`;
  const hasInterceptor = list(configuration.interceptorConfigurations).some((each) => object(each).interceptor);

  switch (kind) {
    case "cloudtrail":
      return stack("CloudTrail=true");
    case "application":
      return stack("ApplicationLogs=true");
    case "spans":
      return `# Turn on CloudWatch Transaction Search for the account first.\n${stack("Spans=true")}`;
    case "waf":
      return typeof configuration.webAclArn === "string"
        ? stack(`Waf=true WebAclArn=${configuration.webAclArn}`)
        : `# The gateway then depends on WAF: by default it fails closed.\n${stack("Waf=true")}`;
    case "interceptor":
      return `${hasInterceptor ? "# The gateway has an interceptor. It takes one per point: see docs/aws-logs.md.\n" : ""}aws cloudformation package --region ${region} --template-file deploy/interceptor.yaml \\
  --s3-bucket YOUR_BUCKET --output-template-file packaged.yaml
aws cloudformation deploy --region ${region} --template-file packaged.yaml \\
  --stack-name erawatch-${id}-${kind} --capabilities CAPABILITY_IAM \\
  --parameter-overrides GatewayId=${id} GatewayRoleArn=${configuration.roleArn}
# Then add it to the gateway at both points, passing request headers. It logs to ${usualLogGroup(kind, id)}.`;
  }
}
