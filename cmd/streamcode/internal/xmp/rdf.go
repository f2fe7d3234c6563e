package xmp

import (
	"slices"
	"strings"

	"github.com/beevik/etree"
)

const rdfURI = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

// A property is known by its namespace and name. The prefix is only customary.
type property struct{ prefix, uri, name string }

// An rdf is the element that holds a sidecar's descriptions.
type rdf struct{ *etree.Element }

// A list is a property that holds several texts. Its Element is nil if it is absent.
type list struct{ *etree.Element }

func findRDF(e *etree.Element) rdf {
	if e.Tag == "RDF" && e.NamespaceURI() == rdfURI {
		return rdf{e}
	}
	for _, child := range e.ChildElements() {
		if found := findRDF(child); found.Element != nil {
			return found
		}
	}
	return rdf{}
}

// find returns a property. One that is written as an attribute becomes an element.
func (r rdf) find(p property) list {
	for _, description := range r.ChildElements() {
		for _, e := range description.ChildElements() {
			if e.Tag == p.name && e.NamespaceURI() == p.uri {
				return list{e}
			}
		}
		for _, a := range description.Attr {
			if a.Key == p.name && a.NamespaceURI() == p.uri {
				description.RemoveAttr(a.FullKey())
				e := description.CreateElement(a.FullKey())
				e.SetText(a.Value)
				return list{e}
			}
		}
	}
	return list{}
}

// findOrCreate puts a new property into a description of its own, where its
// prefix cannot clash with another.
func (r rdf) findOrCreate(p property) list {
	if l := r.find(p); l.Element != nil {
		return l
	}
	about := "" // all descriptions must agree on it
	for _, description := range r.ChildElements() {
		about = description.SelectAttrValue("about", about)
	}
	r.CreateText(" ")
	description := createRDF(r.Element, "Description")
	description.CreateAttr("rdf:about", about)
	description.CreateAttr("xmlns:"+p.prefix, p.uri)
	r.CreateText("\n ")
	return list{description.CreateElement(p.prefix + ":" + p.name)}
}

func createRDF(parent *etree.Element, name string) *etree.Element {
	e := parent.CreateElement("rdf:" + name)
	if e.NamespaceURI() != rdfURI {
		e.CreateAttr("xmlns:rdf", rdfURI)
	}
	return e
}

// items returns the list's rdf:Bag or rdf:Seq. A bare text becomes the first item of one.
func (l list) items() *etree.Element {
	if children := l.ChildElements(); len(children) > 0 {
		return children[0]
	}
	text := strings.TrimSpace(l.Text())
	l.SetText("")
	bag := createRDF(l.Element, "Bag")
	if text != "" {
		createRDF(bag, "li").SetText(text)
	}
	return bag
}

func (l list) values() (values []string) {
	if l.Element != nil {
		for _, item := range l.items().ChildElements() {
			values = append(values, item.Text())
		}
	}
	return values
}

func (l list) edit(remove, add []string) {
	items := l.items()
	for _, item := range items.ChildElements() {
		if slices.Contains(remove, item.Text()) {
			items.RemoveChild(item)
		}
	}
	for _, text := range without(add, l.values()) {
		createRDF(items, "li").SetText(text)
	}
}
