# Merge this into agentgateway's configuration. Reading the client's name buffers the body; the body is not logged.
config:
  logging:
    format: json

frontendPolicies:
  accessLog:
    add:
      # A dash, because a field without a value is left out, and Erawatch could not tell that the header was absent.
      mcp_protocol_version: 'default(request.headers["mcp-protocol-version"], "-")'
      user_agent: 'request.headers["user-agent"]'
      asked_version: "json(request.body).params.protocolVersion"
      client_name: >-
        default(json(request.body).params.clientInfo.name,
                json(request.body).params._meta["io.modelcontextprotocol/clientInfo"].name)
      client_version: >-
        default(json(request.body).params.clientInfo.version,
                json(request.body).params._meta["io.modelcontextprotocol/clientInfo"].version)
