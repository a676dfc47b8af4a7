"use client";

import { type Context, createContext, use } from "react";
import { may, type Permission, type Role } from "@/lib/base/contract";

export interface Viewer {
  id: string;
  name: string;
  role: Role;
  isDemo?: boolean;
}

export const ViewerContext: Context<Viewer> = createContext<Viewer>({ id: "", name: "", role: "viewer" });

/** Only to leave out what would be refused: the server decides. */
export const useMay = (permission: Permission): boolean => may(use(ViewerContext).role, permission);
