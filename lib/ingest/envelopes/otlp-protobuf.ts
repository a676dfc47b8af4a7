import protobuf from "protobufjs";
import { type Json, object } from "../formats/values";

export type OtlpSignal = "traces" | "logs";

/**
 * The fields of OTLP 1 that Erawatch reads or writes. The decoder passes over all others.
 * Spans and log records stay bytes until their turn, so that a large export is never in memory as objects.
 */
const { root } = protobuf.parse(`
  syntax = "proto3";

  message traces { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message ScopeSpans { Scope scope = 1; repeated bytes spans = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9;
    SpanStatus status = 15; fixed32 flags = 16;
  }
  message SpanStatus { string message = 2; int32 code = 3; }

  message logs { repeated ResourceLogs resource_logs = 1; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; }
  message ScopeLogs { repeated bytes log_records = 2; }
  message LogRecord {
    fixed64 time_unix_nano = 1; AnyValue body = 5; repeated KeyValue attributes = 6; bytes trace_id = 9;
    fixed64 observed_time_unix_nano = 11;
  }

  message Resource { repeated KeyValue attributes = 1; }
  message Scope { string name = 1; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5; KeyValueList kvlist_value = 6; bytes bytes_value = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }

  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected = 1; string error_message = 2; }
  message Status { int32 code = 1; string message = 2; }
`);

/** With the field names of OTLP's JSON. Throws if the bytes are no such message. */
export const decodeExport = (signal: OtlpSignal, bytes: Uint8Array): Json =>
  root.lookupType(signal).decode(bytes) as unknown as Json;

/** A span or a log record of an export in either encoding. */
export const opened = (type: "Span" | "LogRecord", item: unknown): Json =>
  object(item instanceof Uint8Array ? root.lookupType(type).decode(item) : item);

export const encodeReply = (type: "Response" | "Status", message: object): Uint8Array =>
  root.lookupType(type).encode(message).finish();
