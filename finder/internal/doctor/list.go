package doctor

import (
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// List describes every component of the catalog, installed or not.
func List(s *resolve.Session) (components []model.Component) {
	for _, kind := range model.Kinds {
		for _, name := range resolve.Names(kind) {
			components = append(components, describe(s, kind, name))
		}
	}
	return components
}

func describe(s *resolve.Session, kind model.Kind, name string) model.Component {
	component := model.Component{Kind: kind, Name: name}
	var copies []*resolve.Copy
	for _, c := range s.Copies(kind, name) {
		if s.Major() == 0 || c.CUDA == 0 || c.CUDA == s.Major() {
			copies = append(copies, c)
		}
	}
	if len(copies) == 0 {
		return component
	}
	component.Found, component.Problem = s.Choose(kind, name)
	for _, c := range copies {
		other := model.Other{Found: s.Found(kind, name, c)}
		if c.Flaw != nil {
			other.Flaw = c.Flaw.Cause
		}
		if component.Found == nil || !s.Host.Same(other.Path, component.Found.Path) {
			component.Others = append(component.Others, other)
		}
	}
	return component
}
