package anonymize

import (
	"bytes"
	"strings"

	"github.com/shardlog/shardlog/engine/query/freetext"
)

// countryOf returns the country that a place such as "Oslo, Norway" ends in, or else the placeholder.
func countryOf(place []byte) string {
	last := string(bytes.TrimSpace(place[bytes.LastIndexByte(place, ',')+1:]))
	if strings.Contains(last, "|") || !strings.Contains(countries, "|"+strings.ToLower(last)+"|") {
		return Placeholder
	}
	return last
}

// isSourceFile recognises a location such as main.go or server.py.
func isSourceFile(location []byte) bool {
	dot := bytes.LastIndexByte(location, '.')
	return dot > 0 && freetext.IsLetter(freetext.At(location, dot+1)) && !bytes.ContainsAny(location, " ,")
}

// isPostal tells a postal address from a network's, or a list of those.
func isPostal(address []byte) bool {
	return bytes.ContainsRune(address, ' ') && !bytes.ContainsRune(address, ':') && bytes.Count(address, []byte(".")) < 3
}

// countries holds ISO 3166 two-letter codes and English names.
const countries = "|ad|ae|af|ag|ai|al|am|ao|aq|ar|as|at|au|aw|ax|az|ba|bb|bd|be|bf|bg|bh|bi|bj|bl|bm|bn|bo|bq|br|bs|bt|bv|bw|by|bz" +
	"|ca|cc|cd|cf|cg|ch|ci|ck|cl|cm|cn|co|cr|cu|cv|cw|cx|cy|cz|de|dj|dk|dm|do|dz|ec|ee|eg|eh|er|es|et|fi|fj|fk|fm|fo|fr" +
	"|ga|gb|gd|ge|gf|gg|gh|gi|gl|gm|gn|gp|gq|gr|gs|gt|gu|gw|gy|hk|hm|hn|hr|ht|hu|id|ie|il|im|in|io|iq|ir|is|it|je|jm|jo|jp" +
	"|ke|kg|kh|ki|km|kn|kp|kr|kw|ky|kz|la|lb|lc|li|lk|lr|ls|lt|lu|lv|ly|ma|mc|md|me|mf|mg|mh|mk|ml|mm|mn|mo|mp|mq|mr|ms|mt" +
	"|mu|mv|mw|mx|my|mz|na|nc|ne|nf|ng|ni|nl|no|np|nr|nu|nz|om|pa|pe|pf|pg|ph|pk|pl|pm|pn|pr|ps|pt|pw|py|qa|re|ro|rs|ru|rw" +
	"|sa|sb|sc|sd|se|sg|sh|si|sj|sk|sl|sm|sn|so|sr|ss|st|sv|sx|sy|sz|tc|td|tf|tg|th|tj|tk|tl|tm|tn|to|tr|tt|tv|tw|tz" +
	"|ua|ug|um|us|uy|uz|va|vc|ve|vg|vi|vn|vu|wf|ws|ye|yt|za|zm|zw|uk|usa|uae" +
	"|afghanistan|albania|algeria|andorra|angola|antigua and barbuda|argentina|armenia|australia|austria|azerbaijan" +
	"|bahamas|bahrain|bangladesh|barbados|belarus|belgium|belize|benin|bhutan|bolivia|bosnia and herzegovina|botswana" +
	"|brazil|brunei|bulgaria|burkina faso|burundi|cambodia|cameroon|canada|cape verde|central african republic|chad|chile" +
	"|china|colombia|comoros|congo|costa rica|croatia|cuba|cyprus|czech republic|czechia|côte d'ivoire|denmark|djibouti" +
	"|dominica|dominican republic|ecuador|egypt|el salvador|equatorial guinea|eritrea|estonia|eswatini|ethiopia|fiji" +
	"|finland|france|gabon|gambia|georgia|germany|ghana|greece|grenada|guatemala|guinea|guinea-bissau|guyana|haiti" +
	"|honduras|hong kong|hungary|iceland|india|indonesia|iran|iraq|ireland|israel|italy|ivory coast|jamaica|japan|jordan" +
	"|kazakhstan|kenya|kiribati|kosovo|kuwait|kyrgyzstan|laos|latvia|lebanon|lesotho|liberia|libya|liechtenstein" +
	"|lithuania|luxembourg|madagascar|malawi|malaysia|maldives|mali|malta|marshall islands|mauritania|mauritius|mexico" +
	"|micronesia|moldova|monaco|mongolia|montenegro|morocco|mozambique|myanmar|namibia|nauru|nepal|netherlands" +
	"|new zealand|nicaragua|niger|nigeria|north korea|north macedonia|norway|oman|pakistan|palau|palestine|panama" +
	"|papua new guinea|paraguay|peru|philippines|poland|portugal|qatar|romania|russia|rwanda|saint kitts and nevis" +
	"|saint lucia|saint vincent and the grenadines|samoa|san marino|são tomé and príncipe|saudi arabia|senegal|serbia" +
	"|seychelles|sierra leone|singapore|slovakia|slovenia|solomon islands|somalia|south africa|south korea|south sudan" +
	"|spain|sri lanka|sudan|suriname|sweden|switzerland|syria|taiwan|tajikistan|tanzania|thailand|timor-leste|togo|tonga" +
	"|trinidad and tobago|tunisia|turkey|turkmenistan|tuvalu|türkiye|uganda|ukraine|united arab emirates|united kingdom" +
	"|united states|united states of america|uruguay|uzbekistan|vanuatu|venezuela|vietnam|yemen|zambia|zimbabwe|"
