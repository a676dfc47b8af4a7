"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";
import { REFRESH, REFRESH_INTERVALS } from "@/components/api/refresh";
import { isRefusal } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";

function newQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        staleTime: 5 * SECOND,
        refetchInterval: () => REFRESH_INTERVALS[REFRESH.get()],
        // The server may be on this machine, which then needs no network.
        networkMode: "always",
        retry: (failures, error) => failures < 2 && !isRefusal(error),
      },
      mutations: { networkMode: "always" },
    },
    queryCache: new QueryCache({
      onError(error) {
        // The page then comes back as the sign-in form.
        if (isRefusal(error) && error.code === "unauthenticated") location.reload();
      },
    }),
  });
}

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }): ReactNode {
  const [queries] = useState(newQueryClient);
  return (
    <ThemeProvider attribute="class" nonce={nonce} disableTransitionOnChange>
      <NuqsAdapter>
        <QueryClientProvider client={queries}>{children}</QueryClientProvider>
      </NuqsAdapter>
    </ThemeProvider>
  );
}
