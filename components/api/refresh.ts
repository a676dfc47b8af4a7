import { type Preference, preference } from "@/components/ui/preference";
import { MINUTE, SECOND } from "@/lib/base/time";

export const REFRESH_INTERVALS = { "5 s": 5 * SECOND, "15 s": 15 * SECOND, "1 min": MINUTE, Off: false } as const;
export const REFRESH_CHOICES = Object.keys(REFRESH_INTERVALS) as (keyof typeof REFRESH_INTERVALS)[];

/** How often a screen reads its figures again. */
export const REFRESH: Preference<keyof typeof REFRESH_INTERVALS> = preference("refresh", REFRESH_CHOICES, "15 s");
