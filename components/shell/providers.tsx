"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";
import { isRefusal } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";

function newQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        staleTime: 5 * SECOND,
        refetchInterval: 15 * SECOND,
        retry: (failures, error) => failures < 2 && !isRefusal(error),
      },
    },
    queryCache: new QueryCache({
      onError(error) {
        if (isRefusal(error) && error.code === "unauthenticated") location.assign("/sign-in");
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
