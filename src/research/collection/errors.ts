export type PageErrorDetails =
  | { code: 'pageUrlHasCredentials'; host: string }
  | { code: 'pageUnreachable'; url: string; detail: string }
  | { code: 'pageHttpError'; url: string; status: number }
  | { code: 'pageTimeout'; url: string; seconds: number }
  | { code: 'pageTooLarge'; url: string; megabytes: number }
  | { code: 'pageTypeUnsupported'; url: string; type: string }
  | { code: 'pageRedirectLimit'; url: string; limit: number }
  | { code: 'pageRedirectInvalid'; url: string; target: string }
  | { code: 'pageRedirectPrivate'; url: string; target: string }
  | { code: 'pageRedirectUnresolved'; url: string; target: string };

export type CollectionErrorDetails =
  | PageErrorDetails
  | { code: 'tooManyPages'; limit: number }
  | { code: 'researchSourceInvalid'; source: string }
  | { code: 'researchSourceNotApproved'; source: string; server: string }
  | { code: 'researchSourceToolMissing'; server: string; tool: string }
  | { code: 'researchSourceQueryMissing'; server: string; tool: string }
  | { code: 'researchSourceToolError'; tool: string; detail: string }
  | { code: 'researchSourceTimeout'; source: string; seconds: number }
  | { code: 'researchSourceEmpty'; source: string };
