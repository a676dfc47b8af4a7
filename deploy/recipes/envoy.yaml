# Add both parts to the HttpConnectionManager of the listener that serves MCP.

# Before the router. It reads the method and the client's name from the body, which it buffers; the body is not logged.
http_filters:
  - name: envoy.filters.http.json_to_metadata
    typed_config:
      "@type": type.googleapis.com/envoy.extensions.filters.http.json_to_metadata.v3.JsonToMetadata
      request_rules:
        rules:
          - selectors: [{ key: method }]
            on_present: { metadata_namespace: erawatch, key: method }
          - selectors: [{ key: params }, { key: protocolVersion }]
            on_present: { metadata_namespace: erawatch, key: asked }
          - selectors: [{ key: params }, { key: clientInfo }, { key: name }]
            on_present: { metadata_namespace: erawatch, key: client_name }
          - selectors: [{ key: params }, { key: clientInfo }, { key: version }]
            on_present: { metadata_namespace: erawatch, key: client_version }
          - selectors: [{ key: params }, { key: _meta }, { key: io.modelcontextprotocol/clientInfo }, { key: name }]
            on_present: { metadata_namespace: erawatch, key: client_name }
          - selectors: [{ key: params }, { key: _meta }, { key: io.modelcontextprotocol/clientInfo }, { key: version }]
            on_present: { metadata_namespace: erawatch, key: client_version }

access_log:
  - name: envoy.access_loggers.file
    typed_config:
      "@type": type.googleapis.com/envoy.extensions.access_loggers.file.v3.FileAccessLog
      path: /var/log/envoy/mcp.json
      log_format:
        json_format:
          time: "%START_TIME%"
          duration_ms: "%DURATION%"
          # Not X-Request-Id: a client may send the same one with all its requests, which would then count as one.
          request_id: "%UNIQUE_ID%"
          status: "%RESPONSE_CODE%"
          http_method: "%REQ(:METHOD)%"
          path: "%REQ(:PATH)%"
          # Put whatever your authentication sets, such as the subject from jwt_authn's payload_in_metadata.
          caller: "%DOWNSTREAM_PEER_SUBJECT%"
          user_agent: "%REQ(USER-AGENT)%"
          mcp_protocol_version: "%REQ(MCP-PROTOCOL-VERSION)%"
          mcp_method: "%REQ(MCP-METHOD)%"
          mcp_name: "%REQ(MCP-NAME)%"
          mcp_session_id: "%REQ(MCP-SESSION-ID)%"
          issued_session_id: "%RESP(MCP-SESSION-ID)%"
          traceparent: "%REQ(TRACEPARENT)%"
          rpc_method: "%DYNAMIC_METADATA(erawatch:method)%"
          asked_version: "%DYNAMIC_METADATA(erawatch:asked)%"
          client_name: "%DYNAMIC_METADATA(erawatch:client_name)%"
          client_version: "%DYNAMIC_METADATA(erawatch:client_version)%"
          # Set only by Envoy AI Gateway, on its own calls to backends, which Erawatch then skips.
          mcp_backend: "%DYNAMIC_METADATA(io.envoy.ai_gateway:mcp_backend)%"
