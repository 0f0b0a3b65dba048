import { MAX_PATTERN_LENGTH } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import { ESCAPE, foreignEscape, isUnicodePattern, literal, posixClass } from "./pattern-escapes.ts";

/** `/^a+$/i`, as JavaScript and PHP write it. Only an anchor beside a slash tells it from a path. */
const DELIMITED = /^\/(\^.*|.*[^\\]\$)\/([gimsux]*)$/s;

/**
 * A pattern in Python's, Ruby's or PCRE's syntax, in ECMAScript's. One with none of their constructs comes
 * back as it is. Atomic groups and possessive quantifiers become plain ones, which can match more. Undefined where
 * a construct has no translation, and ECMAScript would take it for plain text.
 */
export function translatePattern(source: string): string | undefined {
  if (source.length > MAX_PATTERN_LENGTH) return source;
  const [, body, flags = ""] = DELIMITED.exec(source) ?? [];
  const modifiers = flags.replace(/[gu]/g, "");
  const bare = (modifiers && `(?${modifiers})`) + (body ?? source);
  return isUnicodePattern(bare) ? bare : new PatternTranslator(bare).translate();
}

interface Group {
  /** Whether spaces and comments are layout, as under the flag `x`. */
  readonly isVerbose: boolean;
  /** Whether it stands for a bare `(?i)`, and so ends with the group around it. */
  readonly isImplied: boolean;
  readonly isMultiline: boolean;
}

const ROOT: Group = { isVerbose: false, isImplied: false, isMultiline: false };

class PatternTranslator {
  private at = 0;
  private isForeign = false;
  private isUntranslatable = false;
  private readonly groups: Group[] = [];

  constructor(private readonly source: string) {}

  translate(): string | undefined {
    let written = "";
    while (this.at < this.source.length) written += this.element();
    written += this.closeImplied();
    if (this.isUntranslatable) return undefined;
    return this.isForeign ? written : this.source;
  }

  private get group(): Group {
    return this.groups.at(-1) ?? ROOT;
  }

  private element(): string {
    if (this.group.isVerbose && this.take(/\s+|#.*/y)) return "";
    const [comment, closer] = this.take(/\(\?#[^)]*(\))?/y) ?? [];
    if (comment) return closer ? this.foreign("") : comment;

    const [anchor] = this.take(/\\[AzZ]/y) ?? [];
    if (anchor) {
      const plain = anchor === "\\A" ? "^" : "$";
      return this.foreign(this.group.isMultiline ? `(?-m:${plain})` : plain);
    }
    const [quantifier] = this.take(/[*+?]|\{(?:\d+(?:,\d*)?|,\d+)\}/y) ?? [];
    if (quantifier) {
      if (this.take(/\+/y) || quantifier.startsWith("{,"))
        return this.foreign(quantifier.replace("{,", "{0,"));
      return quantifier;
    }
    const [, referred] = this.take(/\(\?P=(\w+)\)/y) ?? [];
    if (referred) return this.foreign(`\\k<${referred}>`);
    if (this.take(/\(/y)) return this.openGroup();
    if (this.take(/\)/y)) {
      const implied = this.closeImplied();
      this.groups.pop();
      return `${implied})`;
    }
    if (this.take(/\[/y)) return this.characterClass();
    return this.escape(false) ?? this.character().replace(/[{}\]]/, "\\$&");
  }

  private openGroup(): string {
    const flags = this.take(/\?(?=[a-zL-])([aimsxuL]*)(?:-([imsx]*))?([:)])/y);
    if (flags) return this.flagGroup(flags[1], flags[2] ?? "", flags[3] === ")");
    this.groups.push({ ...this.group, isImplied: false });
    const [, name] = this.take(/\?(?:P<|')(\w+)[>']/y) ?? [];
    if (name) return this.foreign(`(?<${name}>`);
    if (this.take(/\?>/y)) return this.foreign("(?:");
    return `(${this.take(/\?/y)?.[0] ?? ""}`;
  }

  private flagGroup(on: string, off: string, isImplied: boolean): string {
    // Ruby prints a pattern with all of m, i and x, as in `(?i-mx:…)`, and its m is the others' s.
    const isRuby = !isImplied && [...(on + off)].sort().join("") === "imx";
    const [added, removed] = [on, off].map((flags) =>
      (isRuby ? flags.replace("m", "s") : flags).replace(/[^ims]/g, ""),
    );
    const { isVerbose, isMultiline } = this.group;
    this.groups.push({
      isImplied,
      isVerbose: (isVerbose || on.includes("x")) && !off.includes("x"),
      isMultiline: (isMultiline || added.includes("m")) && !removed.includes("m"),
    });
    const opening = `(?${added}${removed && `-${removed}`}:`;
    return isImplied || /[^ims]/.test(on + off) ? this.foreign(opening) : opening;
  }

  private closeImplied(): string {
    let closers = "";
    for (; this.group.isImplied; this.groups.pop()) closers += ")";
    return closers;
  }

  private characterClass(): string {
    let written = `[${this.take(/\^/y)?.[0] ?? ""}`;
    // ECMAScript reads `[]` as an empty class. Elsewhere that bracket is a member, if another closes the class.
    if (this.take(/\](?=(?:[^[\]\\]|\\.)*\])/y)) written += this.foreign("\\]");
    for (let followsSet = false; this.at < this.source.length; ) {
      if (this.take(/\]/y)) return `${written}]`;
      if (this.take(/&&\[/y)) this.untranslatable();
      const [, name] = this.take(/\[:(\^?[a-z]+):\]/y) ?? [];
      const set = name && this.foreign(posixClass(name) ?? this.untranslatable());
      const member: string = set ?? this.escape(true) ?? this.character();
      // A set cannot be one end of a range.
      const isBesideSet = followsSet || /^(\\[dwshp]|\[:)/i.test(this.source.slice(this.at, this.at + 2));
      written += member === "-" && isBesideSet ? "\\-" : member;
      followsSet = set !== undefined || /^(\\[dwsp]|.-.)/i.test(member);
    }
    return written;
  }

  private escape(inClass: boolean): string | undefined {
    const [written] = this.take(ESCAPE) ?? [];
    if (written === undefined) return undefined;
    const meant = foreignEscape(written, inClass);
    if (meant !== undefined) return this.foreign(meant);
    if (/^\\[GHKNRXgpP]/.test(written) && !isUnicodePattern(written)) return this.untranslatable();
    // Outside Unicode mode, where this pattern would be read, `\p{L}` is the text "p{L}".
    if (/^\\[pPu]\{/.test(written)) return this.foreign(written);
    return /^\\[a-zA-Z\d]/.test(written) ? written : literal(written.slice(1), inClass);
  }

  private character(): string {
    return this.source[this.at++];
  }

  private foreign(translation: string): string {
    this.isForeign = true;
    return translation;
  }

  private untranslatable(): string {
    this.isUntranslatable = true;
    return "";
  }

  private take(sticky: RegExp): RegExpExecArray | undefined {
    countWork(1);
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.source) ?? undefined;
    this.at += match?.[0].length ?? 0;
    return match;
  }
}
