package resolve

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// loadedCopies returns the libraries in the process that answer a target, in the order of loading.
func (s *Session) loadedCopies(t target) (copies []*Copy) {
	for _, loaded := range s.Process.Loaded {
		if s.matches(t, loaded.Name) {
			if c := s.loadedNamed(loaded.Name); !slices.Contains(copies, c) {
				copies = append(copies, c)
			}
		}
	}
	return copies
}

// loadedNamed returns the library that holds a SONAME, which is the first to have been loaded, or nil.
func (s *Session) loadedNamed(name string) *Copy {
	at := slices.IndexFunc(s.Process.Loaded, func(l model.Loaded) bool { return s.Host.Equal(l.Name, name) })
	if at < 0 {
		return nil
	}
	loaded := s.Process.Loaded[at]
	if s.loaded[loaded.Name] == nil {
		path := s.Host.Clean(loaded.Path)
		if s.Host.IsAbs(path) {
			path = s.Host.Join(s.withoutDots(s.Host.Dir(path)), s.Host.Base(path))
		}
		c := &Copy{Path: path, Folder: s.Host.Dir(path), Name: loaded.Name, Loaded: true, given: true}
		// Its file may since have been deleted or replaced. It is then taken on trust.
		if file, err := s.parse(path); err == nil && s.Host.IsAbs(path) && cmp.Or(file.SOName, loaded.Name) == loaded.Name {
			c.File = file
		}
		s.identify(c)
		s.loaded[loaded.Name] = c
	}
	return s.loaded[loaded.Name]
}

// withoutDots resolves a folder that a run path such as $ORIGIN/../lib led to.
func (s *Session) withoutDots(dir string) string {
	if strings.Contains(dir, "..") {
		return s.Host.Real(dir)
	}
	return dir
}

// FirstLoaded returns the first CUDA library in the process whose major is known, or nil.
func (s *Session) FirstLoaded() *Copy {
	for i := 0; s.firstLoaded == nil && i < len(s.Process.Loaded); i++ {
		if name := s.Process.Loaded[i].Name; catalog.Identify(name, s.Host.Windows).Library != nil {
			if c := s.loadedNamed(name); c.CUDA != 0 {
				s.firstLoaded = c
			}
		}
	}
	return s.firstLoaded
}
