/** Client-side research errors. The server's are in `report/protocol.ts`. */
export type ResearchClientErrorDetails =
  | { code: 'badResearchArgument'; name: string }
  | { code: 'badResearchTool'; value: string }
  | { code: 'noSuchResearchTool'; server: string; tool: string }
  | { code: 'toolTakesNoTopic'; tool: string }
  | { code: 'researchToolFailed'; tool: string; detail: string }
  | { code: 'researchToolGaveNoText'; tool: string }
  | { code: 'reportMissing' }
  | { code: 'reportDamaged'; file: string }
  | { code: 'reportTooNew'; file: string }
  | { code: 'reportNotSaved'; detail: string };
