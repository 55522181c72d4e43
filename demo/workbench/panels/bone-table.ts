import { humanoidProfile } from 'phalanx-gpu';
import { element } from '../../shared/page.js';
import { html, redraw, setAttributes } from '../dom.js';
import { bonesOf, type Asset } from '../project/asset.js';
import type { Project } from '../project/project.js';

/** The humanoid bones, with the joint that each is mapped to in the character and in one motion. */
export class BoneTable {
  /** The motion whose column shows. */
  private lender: Asset | undefined;

  /**
   * @param onChange Called after the user has changed the project.
   * @param onPoint Gets the character's joint of the row that the pointer or the focus is in.
   */
  constructor(
    private readonly project: Project,
    private readonly onChange: () => void,
    private readonly onPoint: (joint?: string) => void,
  ) {}

  draw(): void {
    const { cast } = this.project;
    if (!cast) return;
    const motion =
      cast.motions.find(({ asset }) => asset === this.lender) ??
      cast.motions.find(({ result }) => !result) ??
      cast.motions.at(-1);
    const columns = [cast.subject, ...(motion ? [motion.asset] : [])].map((asset) => ({
      asset,
      ...bonesOf(asset),
    }));
    const rows = humanoidProfile.bones.map(({ name: bone, required }) => {
      const point = (): void => this.onPoint(columns[0].bones[bone] ?? undefined);
      const leave = (): void => this.onPoint();
      return html(
        'tr',
        { onpointerenter: point, onfocusin: point, onpointerleave: leave, onfocusout: leave },
        html('th', { scope: 'row', class: required && 'required' }, bone),
        ...columns.map(({ asset, bones }) =>
          html('td', {}, this.jointMenu(asset, bone, bones[bone], required)),
        ),
      );
    });
    const summaries = columns.map(({ asset, bones, missingBones }) => {
      const found = `${asset.name}: ${Object.values(bones).filter(Boolean).length} of ${rows.length} bones.`;
      return missingBones.length > 0
        ? html('p', { class: 'error' }, `${found} To retarget, it still needs ${missingBones.join(', ')}.`)
        : html('p', {}, found);
    });
    const heads = [
      html('th', {}, 'Bone'),
      html('th', {}, cast.subject.name),
      motion && html('th', {}, this.motionMenu(motion.asset)),
    ];
    setAttributes(element('#bones-tab'), { 'data-alert': cast.motions.some(({ result }) => !result) });
    redraw(element('#bones-panel'), [
      html(
        'div',
        { class: 'intro' },
        ...summaries,
        html(
          'p',
          { class: 'quiet' },
          'Bones in bold are required. Point at a row to see its joint.',
          !motion && ' Drop a motion to see its bones too.',
        ),
        this.options(columns.map(({ asset }) => asset)),
      ),
      html('table', {}, html('thead', {}, html('tr', {}, ...heads)), html('tbody', {}, ...rows)),
    ]);
  }

  private options(assets: Asset[]): HTMLElement {
    const { project } = this;
    const pin = (): void => {
      project.pinFeet = !project.pinFeet;
      this.onChange();
    };
    const reset = (): void => {
      for (const asset of assets) asset.corrections = {};
      this.onChange();
    };
    return html(
      'div',
      { class: 'row' },
      html(
        'label',
        {},
        html('input', { type: 'checkbox', checked: project.pinFeet, 'data-key': 'pin', onchange: pin }),
        'Pin planted feet',
      ),
      html('button', { 'data-key': 'reset', onclick: reset }, 'Undo corrections'),
    );
  }

  private motionMenu(shown: Asset): HTMLElement | string {
    const assets = this.project.cast?.motions.map(({ asset }) => asset) ?? [];
    if (assets.length === 1) return shown.name;
    const menu = html(
      'select',
      { 'aria-label': 'Motion', 'data-key': 'motion' },
      ...assets.map((asset) => html('option', { selected: asset === shown }, asset.name)),
    );
    menu.addEventListener('change', () => {
      this.lender = assets[menu.selectedIndex];
      this.draw();
    });
    return menu;
  }

  private jointMenu(asset: Asset, bone: string, joint: string | null, isRequired = false): HTMLElement {
    const { names } = asset.character.skeleton;
    const option = (name: string | null): HTMLElement =>
      html('option', { selected: name === joint }, name ?? '—');
    const state = !joint && isRequired ? 'missing' : Object.hasOwn(asset.corrections, bone) && 'corrected';
    const label = `${bone} in ${asset.name}`;
    const menu = html('select', { class: state, 'aria-label': label, 'data-key': label }, option(joint));
    // Filled when first used: a rig may have thousands of joints, and there are a hundred menus.
    const fill = (): void => {
      if (menu.length === 1) menu.replaceChildren(option(null), ...names.map(option));
    };
    setAttributes(menu, { onfocus: fill, onpointerdown: fill });
    menu.addEventListener('change', () => {
      this.lender = asset === this.project.subject ? this.lender : asset;
      this.project.assignBone(asset, bone, names[menu.selectedIndex - 1] ?? null);
      this.onChange();
    });
    return menu;
  }
}
