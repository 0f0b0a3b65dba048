import { PatternLimitError, PatternSyntaxError } from "./errors.ts";
import { FORMAT_PATTERNS } from "./format-patterns.ts";
import { checkPatternSyntax, compilePattern, type Language, languageIncludes } from "./pattern.ts";

const languages = new Map<string, Language>();

/** Undefined for an unknown format. For `regex`, a subset: patterns that are certainly valid. */
export function formatLanguage(name: string): Language | undefined {
  const source = FORMAT_PATTERNS.get(name);
  if (source === undefined) return undefined;
  const language = languages.get(name) ?? compilePattern(source, { whole: true });
  languages.set(name, language);
  return language;
}

/** True for an unknown format, which is only an annotation. */
export function matchesFormat(name: string, text: string): boolean {
  if (name === "regex") return isPattern(text);
  const language = formatLanguage(name);
  return language === undefined || languageIncludes(language, text);
}

function isPattern(text: string): boolean {
  try {
    checkPatternSyntax(text);
    return true;
  } catch (error) {
    if (error instanceof PatternSyntaxError || error instanceof PatternLimitError) return false;
    throw error;
  }
}
