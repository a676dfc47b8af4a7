"""An AgentCore Gateway interceptor that logs each request for Erawatch, and changes nothing.

It is in Python because a message must go back as it came, and JavaScript's JSON would round large integers.
"""

import base64
import hashlib
import json
import os
import time

META = "io.modelcontextprotocol/"
HEADERS = ("mcp-protocol-version", "user-agent", "traceparent")
# Erawatch tells refusals of the version by these words. Other messages may quote arguments.
VERSION_REFUSALS = ("Unsupported protocol version", "Unsupported MCP protocol version")


def handler(event, context):
    mcp = event.get("mcp") or {}
    request, response = mcp.get("gatewayRequest") or {}, mcp.get("gatewayResponse")
    try:
        log(request, response, context)
    except Exception as error:  # noqa: BLE001 - nothing may fail the request
        # The message may quote the request.
        print(json.dumps({"gateway": os.environ.get("GATEWAY_ID"), "interceptorFailed": type(error).__name__}))

    # An empty "mcp" would blank the message rather than let it pass.
    if response is None:
        passed = {"transformedGatewayRequest": {"body": request.get("body")}}
    else:
        passed = {
            "transformedGatewayResponse": {key: response[key] for key in ("statusCode", "body") if key in response}
        }
    return {"interceptorOutputVersion": "1.0", "mcp": passed}


def log(request, response, context):
    request_id = dig(getattr(getattr(context, "client_context", None), "custom", None), "REQUEST_ID")
    status = dig(response, "statusCode")
    # Lines are joined by the gateway's id. Without it a request gets one line, at the first event of its answer.
    if request_id is None and status is None:
        return
    headers = {name.lower(): value for name, value in (request.get("headers") or {}).items()}
    exchange = {
        "source": "interceptor",
        "gateway": os.environ["GATEWAY_ID"],
        "time": round(time.time() * 1000),
        "requestId": request_id or context.aws_request_id,
        "caller": None if status == 401 else caller_in(headers.get("authorization")),
        "request": {
            "method": request.get("httpMethod", "POST"),
            # No headers were passed, which is not the same as a missing version header.
            "headers": kept_headers(headers) if headers else None,
            "body": json.dumps(kept_request(request.get("body"))),
        },
        "response": response and {"status": status, "body": json.dumps(kept_answer(response.get("body")))},
    }
    print(json.dumps(pruned(exchange)))


def dig(value, *path):
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def word(value, *path):
    found = dig(value, *path)
    return found[:256] if isinstance(found, str) else None


def words(value, *path):
    found = dig(value, *path)
    return [word(item) for item in found[:16]] if isinstance(found, list) else None


def pruned(value):
    if not isinstance(value, dict):
        return value
    return {key: pruned(inner) for key, inner in value.items() if inner is not None}


def caller_in(authorization):
    """The gateway has checked the token by now."""
    try:
        claims = json.loads(base64.urlsafe_b64decode(authorization.split(".")[1] + "=="))
    except (AttributeError, IndexError, ValueError):
        return None
    return word(claims, "sub") or word(claims, "client_id")


def kept_headers(headers):
    session = word(headers, "mcp-session-id")
    kept = {name: word(headers, name) for name in HEADERS}
    return {**kept, "mcp-session-id": session and hashlib.sha256(session.encode()).hexdigest()}


def kept_client(info):
    return {"name": word(info, "name"), "version": word(info, "version")}


def kept_request(message):
    if isinstance(message, list):
        return [kept_request(each) for each in message[:16]]
    method, params, meta = word(message, "method"), dig(message, "params"), dig(message, "params", "_meta")
    kept = {
        "name": word(params, "name") if method == "tools/call" else None,
        "protocolVersion": word(params, "protocolVersion"),
        "clientInfo": kept_client(dig(params, "clientInfo")),
        "_meta": {
            META + "protocolVersion": word(meta, META + "protocolVersion"),
            META + "clientInfo": kept_client(dig(meta, META + "clientInfo")),
        },
    }
    return pruned({"method": method, "params": kept})


def kept_answer(message):
    error, result = dig(message, "error"), dig(message, "result")
    if isinstance(error, dict):
        code, text = error.get("code"), word(error, "message") or ""
        refusal = next((start for start in VERSION_REFUSALS if text.startswith(start)), None)
        versions = {"requested": word(error, "data", "requested"), "supported": words(error, "data", "supported")}
        data = versions if refusal or code == -32022 else None
        return pruned({"error": {"code": code if isinstance(code, int) else None, "message": refusal, "data": data}})
    versions = {
        "protocolVersion": word(result, "protocolVersion"),
        "supportedVersions": words(result, "supportedVersions"),
    }
    return {} if result is None else pruned({"result": versions})
