/** The research server's tools that yield a report, as `structuredContent`. */
export const REPORT_TOOLS = {
  /** Takes `{topic, language?, depth?, source?}`. */
  research: 'research_and_summarize',
  /** Takes `{report, question}`, and adds a `followUp` section with its passages and sources. */
  followUp: 'follow_up',
  /** Takes `{report}`, and checks every section's citations. It sends no sampling request. */
  check: 'check_citations',
} as const;
