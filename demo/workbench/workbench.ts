import { parseGraph, PhalanxError, type Graph } from 'phalanx-gpu';
import { element } from '../shared/page.js';
import { drawExports } from './export/export-panel.js';
import { GraphEditor } from './graph/editor.js';
import { LiveGraph } from './graph/live-graph.js';
import { BoneTable } from './panels/bone-table.js';
import { ClipList } from './panels/clip-list.js';
import { drawFiles, drawNotes } from './panels/files.js';
import { drawParts } from './panels/parts.js';
import { setUpTabs } from './panels/tabs.js';
import { Transport } from './panels/transport.js';
import { ViewOptions } from './panels/view-options.js';
import { warningsAbout, type Cast, type Note } from './project/cast.js';
import { listenForFiles } from './project/file-input.js';
import { FileOpener, showProgress } from './project/file-opener.js';
import { Project } from './project/project.js';
import type { Show } from './stage/show.js';
import type { Stage } from './stage/stage.js';
import { messageOf } from './words.js';

/** Joins the project, the stage and the panels. Without a stage, everything but the picture still works. */
export class Workbench {
  readonly project = new Project((cast, previous) => this.takeCast(cast, previous));
  private readonly opener = new FileOpener(this.project);
  private readonly transport = new Transport();
  private readonly live = new LiveGraph();
  private readonly clipList = new ClipList((clip) => this.play(clip));
  private readonly editor = new GraphEditor(
    (text) => (this.project.graphText = text),
    () => this.switchTo(true),
  );
  private readonly bones = new BoneTable(
    this.project,
    () => void this.recast(),
    (chosenJoint) => this.stage && (this.stage.overlays.chosenJoint = chosenJoint),
  );
  private readonly options = new ViewOptions({
    setup: () => void this.restage(),
    overlays: () => this.stage && Object.assign(this.stage.overlays, this.options.overlays),
    count: () => this.resize(),
    frame: () => this.stage?.frame(),
  });
  private stage: Stage | undefined;
  /** The clip that plays when the graph is off. */
  private clip: string | undefined;
  private isGraphBroken = false;
  private failure: Note | undefined;
  /** Counts the calls of `restage`, so that a call that was overtaken reports nothing. */
  private stagings = 0;

  constructor() {
    setUpTabs(() => this.drawExports());
    listenForFiles(
      (files) => void this.open(files),
      (error) => this.fail('The drop', error),
    );
    this.live.attach();
    element('#live').addEventListener('change', () => this.drawExports());
    element('#pictures').addEventListener('pointerup', () => this.drawExports());
  }

  setStage(stage: Stage): void {
    this.stage = stage;
    Object.assign(stage.overlays, this.options.overlays);
    stage.resize(this.options.count);
    void this.restage();
  }

  /** Call after a change to the project. */
  async recast(): Promise<void> {
    drawFiles(this.project, () => void this.recast());
    if (this.project.lenders.size > 0) showProgress('Retargeting');
    await this.project.recast().catch((error) => this.fail('Retargeting', error));
  }

  fail(about: string, error: unknown): void {
    this.failure = { level: 'error', about, text: messageOf(error) };
    this.drawNotes();
  }

  frame(dt: number): void {
    this.stage?.draw(dt, this.transport.speed);
    if (this.stage?.show) this.follow(this.stage.show);
  }

  private async open(files: File[]): Promise<void> {
    const graphBefore = this.project.subject?.graphText;
    const hasChanged = await this.opener.open(files);
    this.drawNotes();
    if (!hasChanged) return;
    const graphText = this.project.subject?.graphText;
    if (graphText !== undefined && graphText !== graphBefore) this.options.playsGraph = true;
    await this.recast();
  }

  private takeCast(cast: Cast, previous?: Cast): void {
    showProgress();
    const { clips } = cast.character;
    const isNewSubject = cast.subject !== previous?.subject;
    const arrival = cast.motions.findLast(
      ({ asset, result }) => result && !previous?.motions.some((old) => old.asset === asset && old.result),
    );
    const lent = cast.motions.findLast(({ result }) => result);
    const motion = arrival ?? (isNewSubject ? lent : undefined);
    if (isNewSubject) {
      this.live.chosen.clear();
      drawParts(cast.subject, () => this.stage?.show?.dress());
    }
    if (motion || isNewSubject || !clips.has(this.clip ?? '')) {
      const names = clips.names.filter((name) => !motion || name.startsWith(`${motion.prefix}/`));
      this.clip = names.find((name) => /(^|[/|])idle/i.test(name)) ?? names[0];
    }
    // What was just opened is what the user wants to see, unless it came with a graph.
    if (previous && (motion || isNewSubject)) {
      this.options.playsGraph = isNewSubject && cast.subject.graphText !== undefined;
      this.transport.pause(false);
    }
    this.options.suit(cast.subject);
    this.bones.draw();
    void this.restage();
  }

  private play(clip: string): void {
    this.clip = clip;
    const show = this.stage?.show;
    if (show && !show.graph && show.setup.cast === this.project.cast && !this.options.playsGraph)
      show.play(clip);
    else this.switchTo(false);
    this.drawExports();
  }

  private switchTo(playsGraph: boolean): void {
    this.options.playsGraph = playsGraph;
    void this.restage();
  }

  private resize(): void {
    this.stage?.resize(this.options.count);
    this.live.parameters?.applyChosen();
    this.live.motion.send();
    this.drawExports();
  }

  /** Makes the crowd that the project and the options now ask for. */
  private async restage(): Promise<void> {
    const { cast, graphText } = this.project;
    if (!cast) return;
    const staging = ++this.stagings;
    const { playsGraph, crowd } = this.options;
    const present = async (graph?: Graph): Promise<void> =>
      this.stage?.present({ cast, graph, clip: graph ? undefined : this.clip, ...crowd }, (show) =>
        this.takeShow(show),
      );
    this.failure = undefined;
    this.editor.text = graphText;
    this.clipList.draw(cast.character.clips, playsGraph ? undefined : this.clip);
    element('#viewport').ariaBusy = 'true';
    try {
      const [problem] = await Promise.all([
        this.tryGraph(cast, graphText, playsGraph ? present : undefined),
        playsGraph || present(),
      ]);
      if (staging !== this.stagings) return;
      this.isGraphBroken = problem !== undefined;
      // The user may have typed on since.
      if (graphText === this.project.graphText) {
        if (problem !== undefined) this.editor.refuse(problem);
        else
          this.editor.accept(
            !this.stage
              ? 'Well formed. Its names need WebGPU to be checked.'
              : playsGraph
                ? 'Running. Edits apply as you type.'
                : 'No errors. Edit it to run it.',
          );
      }
      // The last good graph plays on, unless it was another character's.
      if (this.isGraphBroken && playsGraph && this.stage?.show?.setup.cast !== cast) await present();
    } catch (error) {
      if (staging === this.stagings) this.fail(cast.subject.name, error);
    }
    if (staging !== this.stagings) return;
    element('#viewport').ariaBusy = 'false';
    this.drawNotes();
    this.drawExports();
  }

  /** Runs the graph with `present`, or else only checks it. Returns what is wrong with it, if anything. */
  private async tryGraph(
    { character }: Cast,
    text: string,
    present?: (graph: Graph) => Promise<void>,
  ): Promise<string | undefined> {
    try {
      const graph = parseGraph(text);
      if (present) await present(graph);
      else
        (
          await this.stage?.engine.createCrowd({
            character,
            graph,
            rootMotion: this.options.crowd.rootMotion,
          })
        )?.destroy();
      return undefined;
    } catch (error) {
      if (
        error instanceof PhalanxError &&
        (error.code === 'invalid-graph' || error.message.startsWith('graph'))
      )
        return error.message;
      throw error;
    }
  }

  private takeShow(show: Show): void {
    if (
      !show.graph &&
      this.clip !== undefined &&
      this.clip !== show.setup.clip &&
      show.crowd.clips.has(this.clip)
    )
      show.play(this.clip);
    this.live.attach(show);
    this.follow(show);
  }

  private follow(show: Show): void {
    const clips = show.crowd.activeClips(show.ids[0]);
    this.transport.update(show, clips);
    this.live.update(clips);
  }

  private drawNotes(): void {
    const crowdWarnings = warningsAbout('the crowd', this.stage?.show?.crowd.warnings ?? []);
    drawNotes([
      ...(this.failure ? [this.failure] : []),
      ...this.opener.errors,
      ...(this.project.cast?.notes ?? []),
      ...crowdWarnings,
    ]);
  }

  private drawExports(): void {
    const { cast, graphText } = this.project;
    if (!cast) return;
    const {
      count,
      crowd: { rootMotion },
    } = this.options;
    const clip = this.options.playsGraph ? undefined : this.clip;
    const parameters = this.live.parameters?.chosenValues() ?? [];
    const velocity = this.live.motion.straightVelocity;
    drawExports(
      { cast, graphText, clip, rootMotion, count, parameters, velocity, fit: this.stage?.show?.fit },
      this.isGraphBroken,
    );
  }
}
