import { runScenario, SCENARIO_NAMES, type Report } from '../../bench/suite.js';
import { formatReports } from '../../bench/table.js';
import { toggle } from '../shared/controls.js';
import { element, explain, showNotice } from '../shared/page.js';
import { addNavigation, requireWebGpu } from '../shared/site.js';

const CLOCK = crossOriginIsolated ? '' : '\nThis page is not cross-origin isolated, so its clock is coarse.';
const BROWSER = `Browser: ${navigator.userAgent}${CLOCK}`;

const run = element<HTMLButtonElement>('#run');
const copy = element<HTMLButtonElement>('#copy');
const results = element('#results');
const choices = new Map(SCENARIO_NAMES.map((name) => [name, toggle(name)]));

async function runChosen(): Promise<void> {
  const names = SCENARIO_NAMES.filter((name) => choices.get(name)?.checked);
  const reports: Report[] = [];
  const failures: string[] = [];
  run.disabled = copy.disabled = true;
  for (const [index, name] of names.entries()) {
    showNotice(`Running ${name}, ${index + 1} of ${names.length}…`);
    try {
      reports.push(await runScenario(name, navigator.gpu, () => undefined));
    } catch (error) {
      failures.push(`${name} failed: ${error instanceof Error ? error.message : error}`);
    }
    const table = reports.length > 0 ? [formatReports(reports)] : [];
    results.textContent = [...table, ...failures, BROWSER].join('\n\n');
    results.hidden = false;
  }
  showNotice(names.length > 0 ? undefined : 'Choose at least one scenario.');
  run.disabled = false;
  copy.disabled = results.hidden !== false;
}

async function copyResults(): Promise<void> {
  try {
    await navigator.clipboard.writeText(results.textContent);
    showNotice('Copied.');
  } catch {
    getSelection()?.selectAllChildren(results);
    showNotice('The browser would not copy it. The text is selected for you to copy.');
  }
}

addNavigation('Benchmark');
run.addEventListener('click', runChosen);
copy.addEventListener('click', copyResults);
requireWebGpu().then(
  () => {
    run.disabled = false;
    showNotice();
  },
  (error) => showNotice(explain(error)),
);
