import { OTHER_GATEWAYS } from "./access/gateways";
import { applicationLog } from "./application-log";
import { cloudTrail } from "./cloudtrail";
import { exchange, interceptor } from "./exchange";
import type { Format } from "./format";
import { span } from "./span";
import type { Json } from "./values";
import { waf } from "./waf";

const FORMATS: readonly Format[] = [applicationLog, span, cloudTrail, waf, interceptor, ...OTHER_GATEWAYS, exchange];

export const formatOf = (record: Json): Format | undefined => FORMATS.find((format) => format.recognises(record));
