package lsp

import (
	"context"
	"slices"

	"github.com/bootvet/bootvet/internal/editor/assist"
	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/validate"
)

// findingsOf returns a document with the findings of its present text.
func (s *server) findingsOf(ctx context.Context, d *document) (workspace.File, error) {
	if err := s.workspace.Check(ctx, d.name); err != nil {
		return workspace.File{}, err
	}
	s.publish()
	return s.workspace.Findings(d.name), nil
}

func (s *server) hover(ctx context.Context, params positionParams) (*hover, error) {
	d := s.current(params.TextDocument)
	if d == nil {
		return nil, nil
	}
	file, err := s.findingsOf(ctx, d)
	if err != nil {
		return nil, err
	}
	in := newRuler(d.text, s.encoding)
	offset := in.offset(params.Position)
	here := slices.DeleteFunc(slices.Clone(file.Findings), func(f validate.Finding) bool {
		start, end := in.extent(f)
		return offset < start || offset > end
	})
	remarks, err := assist.Hover(ctx, s.workspace, d.name, d.text, offset, here)
	if len(remarks) == 0 {
		return nil, err
	}
	return &hover{render(remarks, s.client.TextDocument.Hover.ContentFormat)}, nil
}

var itemKinds = [...]int{assist.Key: itemProperty, assist.Value: itemEnumMember, assist.Section: itemModule}

func (s *server) complete(ctx context.Context, params positionParams) (completionList, error) {
	list, d := completionList{Items: []completionItem{}}, s.current(params.TextDocument)
	if d == nil {
		return list, nil
	}
	in := newRuler(d.text, s.encoding)
	offers, err := assist.Complete(ctx, s.workspace, d.name, d.text, in.offset(params.Position))
	word := in.rangeOf(offers.Start, offers.End)
	for _, offer := range offers.Items {
		list.Items = append(list.Items, completionItem{offer.Label, itemKinds[offer.Kind], offer.Detail, textEdit{word, offer.Text}})
	}
	return list, err
}

func (s *server) define(ctx context.Context, params positionParams) (locations []location, err error) {
	d := s.current(params.TextDocument)
	if d == nil {
		return nil, nil
	}
	places, err := assist.Define(ctx, s.workspace, d.name, d.text, newRuler(d.text, s.encoding).offset(params.Position))
	for _, place := range places {
		uri, _ := s.identify(place.Name)
		locations = append(locations, location{uri, newRuler(place.Text, s.encoding).rangeOf(place.Start, place.End)})
	}
	return locations, err
}
