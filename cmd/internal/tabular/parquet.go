package tabular

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/forage/forage/extract"
)

// A row group is held in memory until it is full, so it ends at either limit.
const (
	groupRows      = 10_000
	groupTextBytes = 48 << 20
)

// parquetWriter writes typed columns, compressed with zstd. An unknown field is null.
// Its schema comes from a struct that is built from the columns, since a parquet.Group would sort them by name.
type parquetWriter[R any] struct {
	w       *parquet.GenericWriter[any]
	columns []column[R]
	record  reflect.Type
	text    int // bytes of it in this row group
}

func newParquetWriter[R any](w io.Writer, columns []column[R]) Writer[R] {
	options := []parquet.WriterOption{parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows)}
	fields := make([]reflect.StructField, len(columns))
	for i, c := range columns {
		goType, annotation := parquetType(c.kind)
		fields[i] = reflect.StructField{Name: fmt.Sprint("Column", i), Type: goType, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", c.name+annotation))}
		if c.name == "text" || c.name == "content" || c.name == "html" {
			// Their least and greatest values are whole pages, and of no use to a query.
			options = append(options, parquet.SkipPageBounds(c.name), parquet.SkipPageStatistics(c.name))
		}
	}
	record := reflect.StructOf(fields)
	schema := parquet.NewSchema("forage", parquet.SchemaOf(reflect.New(record).Interface()))
	// Plain strings are what every reader knows; the library's default for them is newer.
	options = append(options, schema, parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))
	return &parquetWriter[R]{w: parquet.NewGenericWriter[any](w, options...), columns: columns, record: record}
}

func parquetType(k kind) (goType reflect.Type, annotation string) {
	switch k {
	case kindNumber:
		return reflect.TypeFor[*float64](), ""
	case kindInteger:
		return reflect.TypeFor[*int](), ""
	case kindTime:
		return reflect.TypeFor[*time.Time](), ",timestamp(millisecond)"
	case kindList:
		return reflect.TypeFor[[]string](), ",list"
	case kindScores:
		return reflect.TypeFor[[]pair[float64]](), ",list"
	case kindComponents:
		return reflect.TypeFor[componentPairs](), ""
	case kindBoolean:
		return reflect.TypeFor[*bool](), ""
	case kindNumbers:
		return reflect.TypeFor[[]*float64](), ",list"
	default:
		return reflect.TypeFor[*string](), ""
	}
}

// pair is an entry of a map. Maps are written as lists of these, since Hugging Face datasets has no type for a map.
type pair[V int | float64] struct {
	Key   string `parquet:"key"`
	Value V      `parquet:"value"`
}

func pairsOf[V int | float64](m map[string]V) []pair[V] {
	pairs := make([]pair[V], 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		pairs = append(pairs, pair[V]{key, m[key]})
	}
	return pairs
}

type componentPairs struct {
	URL      []pair[int] `parquet:"url,list"`
	Anchor   []pair[int] `parquet:"anchor,list"`
	Title    []pair[int] `parquet:"title,list"`
	Text     []pair[int] `parquet:"text,list"`
	InLinks  []pair[int] `parquet:"in_links,list"`
	OutLinks []pair[int] `parquet:"out_links,list"`
}

func (p *parquetWriter[R]) Write(row *R) error {
	record := reflect.New(p.record)
	for i, c := range p.columns {
		value := c.value(row)
		switch v := value.(type) {
		case nil:
			continue
		case string:
			value = strings.ToValidUTF8(v, "\uFFFD") // readers refuse a whole file for one bad byte
			p.text += len(v)
		case []string:
			for _, text := range v {
				p.text += len(text)
			}
		case numbers:
			value = v.pointers()
		case map[string]float64:
			value = pairsOf(v)
		case extract.Components:
			value = componentPairs{pairsOf(v.URL), pairsOf(v.Anchor), pairsOf(v.Title), pairsOf(v.Text), pairsOf(v.InLinks), pairsOf(v.OutLinks)}
		}
		field := record.Elem().Field(i)
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
			field = field.Elem()
		}
		field.Set(reflect.ValueOf(value))
	}
	if _, err := p.w.Write([]any{record.Interface()}); err != nil || p.text < groupTextBytes {
		return err
	}
	p.text = 0
	return p.w.Flush()
}

func (p *parquetWriter[R]) Close() error { return p.w.Close() }
