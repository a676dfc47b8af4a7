"use client";

import {
  keepPreviousData,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { type Api, apiClient } from "@/lib/base/api-client";
import type { Contract, Input, Reply } from "@/lib/base/contract";

const call = apiClient();

export const api: Api = (declared, input, signal) =>
  call(declared, input, signal).catch((error: unknown) => {
    // Each browser has its own words for this, such as "Failed to fetch".
    throw error instanceof TypeError ? new Error("The server does not answer.") : error;
  });

interface ReadOptions<Data> {
  initialData?: Data;
  enabled?: boolean;
  refetchInterval?: UseQueryOptions<Data>["refetchInterval"];
}

/** Old data stays on screen while a new range or filter loads. */
export function useRead<Declared extends Contract>(
  declared: Declared,
  input: Input<Declared>,
  options?: ReadOptions<Reply<Declared>>,
): UseQueryResult<Reply<Declared>> {
  return useQuery({
    queryKey: [declared.path, input],
    queryFn: ({ signal }) => api(declared, input, signal),
    placeholderData: keepPreviousData,
    ...options,
  });
}

/** Nothing is shown as done before the server says so; then everything on screen is read again. */
export function useWrite<Declared extends Contract>(
  declared: Declared,
): UseMutationResult<Reply<Declared>, Error, Input<Declared>> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input) => api(declared, input),
    onSuccess: () => void queries.invalidateQueries(),
  });
}
