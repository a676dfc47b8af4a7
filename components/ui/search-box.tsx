import type { ReactNode } from "react";
import { Input } from "./form";

interface SearchBoxProps {
  label: string;
  /** What it looks in. */
  placeholder: string;
  value: string;
  onChange(value: string): void;
  className?: string;
}

/** Narrows a list as it is typed in. */
export const SearchBox = ({ label, onChange, className = "w-full sm:w-60", ...props }: SearchBoxProps): ReactNode => (
  <Input
    type="search"
    aria-label={label}
    className={className}
    onChange={({ target }) => onChange(target.value)}
    // Enter would send a form around it.
    onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
    {...props}
  />
);
