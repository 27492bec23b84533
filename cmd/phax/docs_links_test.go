package main

import (
	"io/fs"
	"net/url"
	"path"
	"slices"
	"testing"
)

func TestManualLinksResolve(t *testing.T) {
	root, pages := readManual(t)
	for _, page := range pages {
		for _, link := range page.links {
			address, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", page.name, err)
			}
			if err != nil || address.IsAbs() {
				continue
			}
			target := page.name
			if address.Path != "" {
				target = path.Join(path.Dir(page.name), address.Path)
			}
			i := slices.IndexFunc(pages, func(p manualPage) bool { return p.name == target })
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.name, link)
			} else if i >= 0 && address.Fragment != "" && !slices.Contains(pages[i].anchors, address.Fragment) {
				t.Errorf("%s links to %s, which has no such heading", page.name, link)
			}
		}
	}
}
