/** No RubyGems until it is needed, nothing from RUBYOPT, and UTF-8 whatever the locale. */
export const FLAGS = ["--disable=gems,rubyopt", "-E", "UTF-8"];
