package fakegithub

import "github.com/labstack/echo/v4"

func (s *Server) routeActions(*echo.Group) {}
