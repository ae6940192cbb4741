package fakegithub

import "github.com/labstack/echo/v4"

type manifests struct{}

func (s *Server) routeManifests(*echo.Echo, *echo.Group) {}
