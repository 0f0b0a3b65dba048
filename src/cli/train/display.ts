import { ProgressLine } from "../../core/progress-line.ts";
import type { TrainingProgress } from "../../train/train.ts";

/** A step's loss is noisy, so the one that is shown follows it slowly. */
const SMOOTHING = 0.9;

/** One line of progress for each stage of training. */
export class TrainingDisplay {
  private readonly progress = { done: 0, total: 0 };
  private stage: TrainingProgress["stage"] | undefined;
  private line: ProgressLine | undefined;
  private loss: number | undefined;

  readonly update = ({ stage, done, total, loss, device }: TrainingProgress): void => {
    Object.assign(this.progress, { done, total });
    this.loss = loss === undefined ? undefined : SMOOTHING * (this.loss ?? loss) + (1 - SMOOTHING) * loss;
    if (stage !== this.stage) {
      this.close();
      this.stage = stage;
      this.line = new ProgressLine(this.progress, () => this.status());
      const from = done > 0 ? `, going on after step ${done}` : "";
      this.line.note(
        stage === "training"
          ? `Training on the ${device}: ${total} steps${from}.`
          : "Measuring before and after.",
      );
    }
    this.line?.update();
  };

  close(): void {
    this.line?.close();
  }

  private status(): string {
    const { done, total } = this.progress;
    const loss = this.loss === undefined ? "" : `, loss ${this.loss.toFixed(3)}`;
    return `${done}/${total} ${this.stage === "training" ? "steps" : "requests"}${loss}`;
  }
}
