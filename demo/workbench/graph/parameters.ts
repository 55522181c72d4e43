// The controls of a running graph: a slider, a switch or a button for each parameter and one-shot.
import type { GraphNode } from 'phalanx-gpu';
import { html } from '../dom.js';
import type { Show } from '../stage/show.js';
import { allNodes } from './nodes.js';
import { createSlider, type Slider } from './slider.js';

/** The values of a parameter that matter to one node. */
function landmarks(node: GraphNode, name: string): number[] {
  switch (node.type) {
    case 'blendSpace1D':
      return node.parameter === name ? node.points.map(([place]) => place) : [];
    case 'blendSpace2D':
      return node.parameters.flatMap((own, axis) =>
        own === name ? node.points.map(([place]) => place[axis]) : [],
      );
    case 'timeScale':
      return node.scale === name ? [0, 3] : [];
    case 'stateMachine':
      // A threshold in a condition is put half-way along the slider.
      return (node.transitions ?? [])
        .flatMap(({ when }) => when?.split(/&&|\|\|/) ?? [])
        .filter((test) => test.split(/[^\w$]+/).includes(name))
        .flatMap((test) => [
          0,
          ...(test.match(/-?\b\d+(\.\d+)?/g) ?? []).map((number) => 2 * Number(number)),
        ]);
    default:
      return 'amount' in node && node.amount === name ? [node.type.endsWith('3') ? -1 : 0, 1] : [];
  }
}

export class Parameters {
  readonly controls: HTMLElement[];
  private readonly sliders = new Map<string, Slider>();

  /** @param chosen The values that the user has set. They outlast the graph, so that an edit does not undo them. */
  constructor(
    private readonly show: Show,
    root: GraphNode,
    private readonly chosen: Map<string, number>,
  ) {
    const { crowd, ids } = show;
    const nodes = allNodes(root).map(({ node }) => node);
    const parameters = crowd.parameterNames.map((name) => crowd.parameter(name));
    this.applyChosen();
    const button = (name: string, fire: () => void): HTMLElement =>
      html('button', { 'data-key': `fire ${name}`, onclick: fire }, name);
    const buttons = [
      ...parameters
        .filter(({ kind }) => kind === 'trigger')
        .map((trigger) => button(trigger.name, () => trigger.fire(ids))),
      ...nodes.flatMap((node) =>
        node.type === 'oneShot' ? button(node.name, () => crowd.oneShot(node.name).fire(ids)) : [],
      ),
    ];
    this.controls = [
      ...parameters
        .filter(({ kind }) => kind === 'number')
        .map(({ name }) =>
          this.slider(
            name,
            nodes.flatMap((node) => landmarks(node, name)),
          ),
        ),
      ...parameters.filter(({ kind }) => kind === 'boolean').map(({ name }) => this.checkbox(name)),
      ...(buttons.length > 0
        ? [
            html(
              'div',
              { class: 'buttons', role: 'group', 'aria-label': 'Triggers and one-shots' },
              ...buttons,
            ),
          ]
        : []),
    ];
  }

  get(name: string): number {
    return this.show.crowd.parameter(name).get(this.show.ids[0]);
  }

  set(name: string, value: number): void {
    this.chosen.set(name, value);
    this.applyChosen();
    this.sliders.get(name)?.show(value);
  }

  /** The user's values for the parameters that this graph has. */
  chosenValues(): [string, number][] {
    const { crowd } = this.show;
    return [...this.chosen].filter(([name, value]) => {
      const kind = crowd.parameterNames.includes(name) && crowd.parameter(name).kind;
      return kind === 'number' || (kind === 'boolean' && (value === 0 || value === 1));
    });
  }

  /** Call it when the crowd has grown, too. */
  applyChosen(): void {
    for (const [name, value] of this.chosenValues())
      this.show.crowd.parameter(name).set(this.show.ids, value);
  }

  private slider(name: string, values: number[]): HTMLElement {
    const value = this.get(name);
    const min = Math.min(...values, value);
    const largest = Math.max(...values, value);
    const max = largest > min ? largest : min + 1;
    const slider = createSlider(name, { min, max, value }, (chosen) => this.set(name, chosen));
    this.sliders.set(name, slider);
    return slider.control;
  }

  private checkbox(name: string): HTMLElement {
    const box = html('input', { type: 'checkbox', checked: this.get(name) !== 0, 'data-key': `set ${name}` });
    box.addEventListener('change', () => this.set(name, Number(box.checked)));
    return html('label', {}, box, name);
  }
}
