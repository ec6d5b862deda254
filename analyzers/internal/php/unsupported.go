package php

import (
	"strings"

	"github.com/goregraph/goregraph/analyzers/internal/resolve"
	"github.com/goregraph/goregraph/analyzers/web"
)

// unreadLibraries are web frameworks and HTTP clients, by the classes or namespaces that show their use.
var unreadLibraries = []struct {
	name, capability string
	prefixes         []string
}{
	{"Symfony", "routes", []string{
		`Symfony\Component\Routing\Annotation`, `Symfony\Component\Routing\Attribute`, `Symfony\Component\Routing\Loader`,
		`Symfony\Component\Routing\RouteCollection`, `Symfony\Bundle\FrameworkBundle\Controller`,
	}},
	{"ApiPlatform", "routes", []string{`ApiPlatform`}},
	{"Slim", "routes", []string{`Slim\App`, `Slim\Slim`, `Slim\Factory`, `Slim\Routing`, `Slim\Interfaces`}},
	{"Lumen", "routes", []string{`Laravel\Lumen`}},
	{"Folio", "routes", []string{`Laravel\Folio`}},
	{"Volt", "routes", []string{`Livewire\Volt\Volt`}},
	{"Filament", "routes", []string{`Filament\PanelProvider`}},
	{"Dingo", "routes", []string{`Dingo\Api\Routing`}},
	{"RouteAttributes", "routes", []string{`Spatie\RouteAttributes`}},
	{"CakePHP", "routes", []string{`Cake\Routing`}},
	{"CodeIgniter", "routes", []string{`CodeIgniter\Router`, `CodeIgniter\Controller`}},
	{"Yii", "routes", []string{`yii\web\Controller`, `yii\rest`, `Yiisoft\Router`}},
	{"Laminas", "routes", []string{`Laminas\Router`, `Laminas\Mvc`, `Zend\Router`, `Zend\Mvc`, `Mezzio`}},
	{"Phalcon", "routes", []string{`Phalcon\Mvc`}},
	{"Hyperf", "routes", []string{`Hyperf\HttpServer`}},
	{"ThinkPHP", "routes", []string{`think\facade\Route`}},
	{"Silex", "routes", []string{`Silex\Application`}},
	{"FastRoute", "routes", []string{`FastRoute`, `League\Route`}},
	{"Guzzle", "api_clients", []string{`GuzzleHttp\Client`, `GuzzleHttp\ClientInterface`}},
	{"Laravel Http", "api_clients", []string{facades + "Http"}},
	{"Symfony HttpClient", "api_clients", []string{`Symfony\Component\HttpClient`, `Symfony\Contracts\HttpClient`}},
	{"PSR-18", "api_clients", []string{`Psr\Http\Client\ClientInterface`}},
	{"Saloon", "api_clients", []string{`Saloon\Http`}},
}

func (r reader) reportUnsupported(file resolve.FileID, out *web.Findings) {
	if r.units[file].standsIn {
		return
	}
	f := &r.Files[file]
	for _, use := range f.Imports {
		name := f.Str(use.Path)
		for _, library := range unreadLibraries {
			for _, prefix := range library.prefixes {
				if rest, ok := strings.CutPrefix(name, prefix); ok && (rest == "" || rest[0] == '\\') && len(r.lookup(file, classKind, name).symbols) == 0 {
					out.Unsupported = append(out.Unsupported, web.Unsupported{Place: resolve.At(file, use.Line), Name: library.name, Capability: library.capability})
				}
			}
		}
	}
}
