defmodule Shop.MixProject do
  use Mix.Project

  def project, do: [app: :shop, version: "1.0.0", releases: [shop: [include_erts: false]]]
  def application, do: [mod: {Shop, []}, extra_applications: [:logger]]
end
