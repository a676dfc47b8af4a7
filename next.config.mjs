export default {
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  serverExternalPackages: [
    "piscina",
    "protobufjs",
    "@aws-sdk/client-cloudwatch-logs",
    "@aws-sdk/client-cloudtrail",
    "@aws-sdk/client-wafv2",
    "@aws-sdk/client-bedrock-agentcore-control",
    "@aws-sdk/credential-providers",
  ],
  images: { unoptimized: true },
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  experimental: { agentUpgrade: false, preloadEntriesOnStart: false },
  // `npm test` checks types; doing it again here would only slow the first start.
  typescript: { ignoreBuildErrors: true },
};
