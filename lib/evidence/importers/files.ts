/** Which files of a folder are results. The conformance suite also saves a client's output there. */
export const isResultsFile = (path: string): boolean =>
  /(^|[\\/])(checks\.json|[^\\/.][^\\/]*\.(xml|csv|tsv))$/i.test(path);
