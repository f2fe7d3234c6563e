package xmp

import (
	"slices"
	"strings"

	"github.com/beevik/etree"
)

const (
	rdfURI = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	dcURI  = "http://purl.org/dc/elements/1.1/"
)

// A property is known by its namespace and name. The prefix is only customary.
type property struct{ prefix, uri, name string }

func (p property) is(q property) bool { return p.uri == q.uri && p.name == q.name }

// A form is the way in which a property holds its texts.
type form string

const (
	plainText    form = ""
	bag          form = "Bag"
	sequence     form = "Seq"
	alternatives form = "Alt" // by language
)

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
	description := etree.NewElement("rdf:Description")
	description.CreateAttr("xmlns:"+p.prefix, p.uri)
	r.adopt(description)
	return list{description.CreateElement(p.prefix + ":" + p.name)}
}

// adopt adds a description, about the same thing as the others.
func (r rdf) adopt(description *etree.Element) {
	about := ""
	for _, other := range r.ChildElements() {
		about = other.SelectAttrValue("about", about)
	}
	r.CreateText(" ")
	r.AddChild(description)
	r.CreateText("\n ")
	if attr := description.SelectAttr("about"); attr != nil {
		attr.Value = about
	} else if attr := description.CreateAttr("rdf:about", about); attr.NamespaceURI() != rdfURI {
		description.CreateAttr("xmlns:rdf", rdfURI)
	}
}

// properties lists all that the descriptions hold.
func (r rdf) properties() (all []property) {
	for _, description := range r.ChildElements() {
		all = append(all, propertiesOf(description)...)
	}
	return all
}

func propertiesOf(description *etree.Element) (all []property) {
	for _, e := range description.ChildElements() {
		all = append(all, property{e.Space, e.NamespaceURI(), e.Tag})
	}
	for _, a := range description.Attr {
		if uri := a.NamespaceURI(); uri != "" && uri != rdfURI {
			all = append(all, property{a.Space, uri, a.Key})
		}
	}
	return all
}

// standalone returns a copy of an element that declares every namespace that it had in its place.
func standalone(e *etree.Element) *etree.Element {
	alone := e.Copy()
	for above := e.Parent(); above != nil; above = above.Parent() {
		for _, a := range above.Attr {
			if (a.Space == "xmlns" || a.FullKey() == "xmlns") && alone.SelectAttr(a.FullKey()) == nil {
				alone.CreateAttr(a.FullKey(), a.Value)
			}
		}
	}
	return alone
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
	items := createRDF(l.Element, string(bag))
	if text != "" {
		createRDF(items, "li").SetText(text)
	}
	return items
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
	present := l.values()
	for _, text := range add {
		if !slices.Contains(present, text) {
			createRDF(items, "li").SetText(text)
			present = append(present, text)
		}
	}
}

// add adds texts to a property, which takes a form if it is new.
func (l list) add(f form, texts []string) {
	switch {
	case f == plainText:
		l.SetText(texts[0])
	case f == alternatives:
		item := createRDF(createRDF(l.Element, string(f)), "li")
		item.CreateAttr("xml:lang", "x-default")
		item.SetText(texts[0])
	case len(l.Child) == 0:
		createRDF(l.Element, string(f))
		fallthrough
	default:
		l.edit(nil, texts)
	}
}
