package advice

import (
	"iter"
	"slices"
	"strings"
)

const maxProjectFileSize = 16 << 20

// setting is a key in a project's TOML file, with the text of its value.
type setting struct{ table, key, value string }

// settingsIn reads as much of TOML as lock files and pixi's environments need: one key a line, whose array may span lines.
func settingsIn(text string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		var s setting
		open := 0
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(" "+line, " #")
			switch line = strings.TrimSpace(line); {
			case open > 0:
				s.value += line
			case strings.HasPrefix(line, "["):
				s.table = strings.Trim(line, "[] ")
				continue
			default:
				s.key, s.value, _ = strings.Cut(line, "=")
				s.key = strings.Trim(s.key, `"' `)
			}
			if open += strings.Count(line, "[") - strings.Count(line, "]"); open <= 0 {
				if open = 0; !yield(s) {
					return
				}
			}
		}
	}
}

// texts returns the quoted texts in a setting's value.
func (s setting) texts() (texts []string) {
	for i, part := range strings.Split(strings.ReplaceAll(s.value, "'", `"`), `"`) {
		if i%2 == 1 {
			texts = append(texts, part)
		}
	}
	return texts
}

// uvSections returns, for each list of a uv project that has a package, the options that make "uv remove" edit that list.
func uvSections(lock, name string) (sections [][]string) {
	isProject := false
	for s := range settingsIn(lock) {
		switch {
		case s.table == "package" && s.key == "source":
			isProject = slices.Equal(s.texts(), []string{"."})
		case !isProject || !strings.Contains(s.value, `name = "`+name+`"`):
		case s.table == "package":
			sections = append(sections, nil)
		case s.table == "package.optional-dependencies":
			sections = append(sections, []string{"--optional", s.key})
		case s.table == "package.dev-dependencies":
			sections = append(sections, []string{"--group", s.key})
		}
	}
	return sections
}

// pdmSections is uvSections for "pdm remove".
func pdmSections(lock, name string) (sections [][]string) {
	isIt := false
	for s := range settingsIn(lock) {
		switch {
		case s.key == "name":
			isIt = slices.Contains(s.texts(), name)
		case s.key == "groups" && isIt:
			for _, group := range s.texts() {
				sections = append(sections, []string{"--group", group})
			}
		}
	}
	return sections
}

// pixiFeature returns the feature to edit for an environment: its namesake, or else its first. That is "" for the
// default feature, which serves the default environment and one that has no other.
func pixiFeature(manifest, environment string) string {
	var features []string
	hasDefault := true
	for s := range settingsIn(manifest) {
		path := strings.TrimPrefix(s.table+"."+s.key, "tool.pixi.")
		if !strings.HasPrefix(path+".", "environments."+environment+".") {
			continue
		}
		hasDefault = hasDefault && !strings.Contains(strings.ReplaceAll(s.key+"="+s.value, " ", ""), "no-default-feature=true")
		if _, list, ok := strings.Cut(s.value, "["); ok {
			list, _, _ = strings.Cut(list, "]")
			features = setting{value: list}.texts()
		}
	}
	switch {
	case len(features) == 0 || environment == "default" && hasDefault:
		return ""
	case slices.Contains(features, environment):
		return environment
	}
	return features[0]
}
