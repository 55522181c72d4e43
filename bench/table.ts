import type { Measurement } from './scenario.js';
import type { Report } from './suite.js';

const HEADINGS = ['Scenario', 'ms', 'Baseline ms', 'Ratio', 'Target', 'Characters', 'Measures'];

const rounded = (value: number | undefined): string =>
  value?.toLocaleString('en', { maximumSignificantDigits: 3 }) ?? '';

function verdict({ ratio, target }: Report): string {
  if (!target || ratio === undefined) return '';
  const [bound, isMet] =
    'atLeast' in target
      ? [`≥ ${rounded(target.atLeast)}`, ratio >= target.atLeast]
      : [`≤ ${rounded(target.atMost)}`, ratio <= target.atMost];
  return `${bound} ${isMet ? 'met' : 'MISSED'}`;
}

function rowsOf(report: Report): string[][] {
  const { scenario, count, measures, skipped, variants = {} } = report;
  const cells = ({ ms, baselineMs, ratio }: Measurement): string[] => [ms, baselineMs, ratio].map(rounded);
  return [
    [scenario, ...cells(report), verdict(report), rounded(count), skipped ? `Skipped. ${skipped}` : measures],
    ...Object.entries(variants).map(([change, variant]) => ['', ...cells(variant), '', '', `- ${change}`]),
  ];
}

function detailsOf({ scenario, count, figures, gpuMs = {}, notes = [] }: Report): string {
  return [
    `${scenario}${count ? `, ${rounded(count)} characters` : ''}:`,
    ...Object.entries(figures).map(([name, value]) => `${name} ${rounded(value)}`),
    ...Object.entries(gpuMs).map(([pass, ms]) => `GPU pass "${pass}" ${rounded(ms)} ms`),
    ...notes,
  ].join('\n  ');
}

/** A Markdown table under the adapter's name, then each scenario's figures. */
export function formatReports(reports: readonly Report[]): string {
  const rows = [HEADINGS, ...reports.flatMap(rowsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  rows.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const details = reports.filter(({ skipped }) => !skipped).map(detailsOf);
  return [
    `Adapter: ${reports[0].adapter}${reports[0].software ? ' (software: it runs on the CPU)' : ''}`,
    rows.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n'),
    details.join('\n'),
  ].join('\n\n');
}
