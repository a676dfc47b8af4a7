import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-[15px] tracking-tight">
      <svg viewBox="0 0 24 24" aria-hidden="true" className="size-5">
        <rect width="24" height="24" rx="6" fill="#4a45d1" />
        <path d="M7 17v-3M12 17v-6M17 17V7" stroke="#fff" strokeWidth="2.6" strokeLinecap="round" />
      </svg>
      Erawatch
    </span>
  );
}
