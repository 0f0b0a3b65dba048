import { isObject, NAME } from "../core/option-rules.ts";
import { type LazyModel, lazyModel } from "../models/lazy-model.ts";
import type { Model } from "../models/model.ts";
import { ApiError } from "./errors.ts";
import type { Field } from "./reading/field.ts";

/** A loaded model or a source, or several under the names by which requests choose them. */
export type ModelsToServe = Model | string | Readonly<Record<string, Model | string>>;

/** A server's models. Where there is only one, any name means that one. */
export class ServedModels {
  readonly ids: readonly string[];
  private readonly models: readonly LazyModel[];

  constructor(given: ModelsToServe) {
    const named = isObject(given) && !("predict" in given) ? Object.entries(given) : [];
    this.models =
      named.length > 0
        ? named.map(([id, model]) => ({ ...lazyModel(model), id }))
        : [lazyModel(given as Model | string)];
    this.ids = this.models.map(({ id }) => id);
  }

  get areSeveral(): boolean {
    return this.models.length > 1;
  }

  /** The model that a request's field names. */
  choose(name: Field): LazyModel {
    if (!this.areSeveral) return this.models[0];
    const names = this.ids.map((id) => JSON.stringify(id)).join(", ");
    const wanted = name.read<string>([`one of ${names}`, NAME[1]]);
    const model = this.models.find(({ id }) => id === wanted);
    if (model) return model;
    const message = `The model ${JSON.stringify(wanted.slice(0, 100))} does not exist. The models are ${names}.`;
    throw new ApiError(404, "model_not_found", message, name.path);
  }
}
