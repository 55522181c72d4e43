import type { Report } from './suite.js';

const rounded = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

function verdict({ ratio, target }: Report): string {
  if (!target) return '';
  const [bound, isMet] =
    'atLeast' in target
      ? [`≥ ${rounded(target.atLeast)}`, ratio >= target.atLeast]
      : [`≤ ${rounded(target.atMost)}`, ratio <= target.atMost];
  return `${bound} ${isMet ? 'met' : 'MISSED'}`;
}

/** A Markdown table under the adapter's name, then each scenario's figures. */
export function formatReports(reports: readonly Report[]): string {
  const rows = [
    ['Scenario', 'Ratio', 'Target', 'Measures'],
    ...reports.map((report) => [report.scenario, rounded(report.ratio), verdict(report), report.measures]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  rows.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const details = reports.map(({ scenario, figures, notes = [] }) =>
    [
      `${scenario}:`,
      ...Object.entries(figures).map(([name, value]) => `${name} ${rounded(value)}`),
      ...notes,
    ].join('\n  '),
  );
  return [
    `Adapter: ${reports[0].adapter}${reports[0].software ? ' (software: it runs on the CPU)' : ''}`,
    rows.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n'),
    details.join('\n'),
  ].join('\n\n');
}
