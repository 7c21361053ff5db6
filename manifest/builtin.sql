{# The macros of the `dbt` namespace that need a project. A project may override each, by name or by dispatch. #}

{% macro generate_database_name(custom_database_name=none, node=none) %}
  {{ return(adapter.dispatch('generate_database_name', 'dbt')(custom_database_name, node)) }}
{% endmacro %}

{% macro default__generate_database_name(custom_database_name=none, node=none) -%}
  {{ target.database if custom_database_name is none else custom_database_name }}
{%- endmacro %}

{% macro generate_schema_name(custom_schema_name=none, node=none) %}
  {{ return(adapter.dispatch('generate_schema_name', 'dbt')(custom_schema_name, node)) }}
{% endmacro %}

{% macro default__generate_schema_name(custom_schema_name=none, node=none) -%}
  {{ target.schema }}{% if custom_schema_name is not none %}_{{ custom_schema_name | trim }}{% endif %}
{%- endmacro %}

{% macro generate_schema_name_for_env(custom_schema_name, node) -%}
  {{ custom_schema_name | trim if custom_schema_name is not none and target.name == 'prod' else target.schema }}
{%- endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) %}
  {{ return(adapter.dispatch('generate_alias_name', 'dbt')(custom_alias_name, node)) }}
{% endmacro %}

{% macro default__generate_alias_name(custom_alias_name=none, node=none) -%}
  {% set suffix = '_v' ~ (node.version | replace('.', '_')) if node.version else '' -%}
  {{ custom_alias_name | trim if custom_alias_name else node.name ~ suffix }}
{%- endmacro %}

{% macro get_where_subquery(relation) %}
  {{ return(adapter.dispatch('get_where_subquery', 'dbt')(relation)) }}
{% endmacro %}

{% macro default__get_where_subquery(relation) %}
  {% set filter = config.get('where') %}
  {{ return('(select * from ' ~ relation ~ ' where ' ~ filter ~ ') dbt_subquery' if filter else relation) }}
{% endmacro %}

{% macro is_incremental() %}{{ return(_is_incremental()) }}{% endmacro %}

{% macro should_full_refresh() %}
  {% set forced = config.get('full_refresh') %}
  {{ return(flags.FULL_REFRESH if forced is none else forced) }}
{% endmacro %}

{% macro should_store_failures() %}
  {% set forced = config.get('store_failures') %}
  {{ return(flags.STORE_FAILURES if forced is none else forced) }}
{% endmacro %}

{% macro set_sql_header(config) %}{{ config.set('sql_header', caller()) }}{% endmacro %}

{% macro load_relation(relation) %}{{ return(load_cached_relation(relation)) }}{% endmacro %}

{% macro load_cached_relation(relation) %}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}
{% endmacro %}

{% macro get_columns_in_relation(relation) %}{{ return(adapter.get_columns_in_relation(relation)) }}{% endmacro %}

{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') %}
  {%- if execute %}
    {%- set answer = adapter.execute(caller(), fetch=fetch_result) %}
    {%- do store_result(name, answer[0], answer[1]) %}
  {%- endif -%}
{% endmacro %}

{% macro run_query(sql) %}{{ return(adapter.execute(sql, fetch=true)[1] if execute else none) }}{% endmacro %}
